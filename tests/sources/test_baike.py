import gzip
import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exports import check_offsets
from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.release.arrays import write_group
from recolink.sources.baike import name_index
from recolink.sources.baike.entries import ENTRY_SCHEMA, Entry, Sense, mark_link
from recolink.sources.baike.files import read_part
from recolink.sources.baike.html_pages import read_page
from recolink.sources.baike.json_records import entry_of_record
from recolink.sources.baike.pages import pages_of
from recolink.sources.baike.short_names import is_distinctive, shortened
from recolink.sources.baike.tasks import Part, plan_tasks
from recolink.sources.baike.triples import entry_of_subject
from recolink.sources.page_batches import in_batches
from recolink.storage import Location

OLD_PAGE = """<!DOCTYPE html><title>苹果（水果）_百度百科</title>
<ul class="polysemantList-wrapper"><li class="item"><a href="/item/苹果/7#top">科技公司</a></li>
<li class="item"><span class="selected">水果</span></li></ul>
<dd class="lemmaWgt-lemmaTitle-title"><h1>苹果</h1></dd><span class="viewTip-fromTitle">平安果</span>
<div class="para">产于
<a href="/item/%E7%83%9F%E5%8F%B0/3">烟台</a><sup class="sup--normal">[1]</sup>。
<div class="lemma-picture">图</div></div>
<dl><dt class="basicInfo-item name">别&nbsp;&nbsp;称</dt><dd class="basicInfo-item value">柰子（古称）<br>林檎</dd></dl>
<div class="para-title"><h2 class="title-text"><span class="title-prefix">苹果</span>品种</h2></div>
<table><tr><td><div class="para"><a href="/item/红富士">红富士</a></div></td></tr></table>
<dd id="open-tag-item"><span class="taglist"> 植物 </span></dd><script>newLemmaId:"5"</script>"""
NEW_PAGE = """<html><title>苹果_百度百科</title><h1 class="lemmaTitle_a1 J-lemma-title">苹果</h1>
<div class="para_b2 summary_c3"><span>产于<a href="/item/烟台/3?fromModule=x">烟台</a></span>
<span class="supWrap_d4">[1]</span></div>
<script>window.PAGE_DATA= {"lemmaId":5,"extData":{"classify":[{"path":"自然/植物"}]}}</script>"""
RECORD = {"title": "苹果", "summary": "水果。", "sections": [{"title": "产地", "content": "烟台。"}], "tags": ["植物"]}
LINE = json.dumps(RECORD, ensure_ascii=False)


def read(file):
    found = read_part(Part(Location.of(file)))
    return [entry_of_subject(one.name, one.facts) if getattr(one, "kind", "") == "triples" else one for one in found]


def read_text(tmp_path, text):
    (tmp_path / "crawl").write_bytes(text.encode())
    return read(tmp_path / "crawl")


def test_the_old_layout():
    entry = read_page(OLD_PAGE, "")
    assert (entry.title, entry.lemma_id, entry.text, entry.categories) == (
        "苹果（水果）",
        5,
        "产于烟台。\n品种",
        ["植物"],
    )
    assert entry.links == [("红富士", "红富士", -1, -1, 0), ("烟台", "烟台", 2, 4, 3)]
    assert (entry.facts, entry.names) == ([("别称", "柰子（古称）\n林檎")], ["平安果", "柰子", "林檎"])
    assert entry.senses == [("苹果（科技公司）", 7, True), ("苹果（水果）", 5, False)]


def test_the_new_layout():
    entry = read_page(NEW_PAGE, "")
    assert (entry.title, entry.lemma_id, entry.text, entry.categories) == ("苹果", 5, "产于烟台", ["自然", "植物"])
    assert entry.links == [("烟台", "烟台", 2, 4, 3)]


def test_other_pages_are_rejected():
    assert read_page("<title>安全验证</title>", "f") == ("f", "", "not a Baike entry", "安全验证")
    assert read_page("<div>" * 100_000, "f").reason == "page too complex"


def test_a_warc_of_pages(tmp_path):
    body = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=gbk\r\n\r\n" + OLD_PAGE.encode("gbk")
    head = "WARC/1.0\r\nWARC-Type: response\r\nContent-Type: application/http; msgtype=response\r\nContent-Length: "
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(f"{head}{len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n"))
    assert read(tmp_path / "a.warc.gz") == [read_page(OLD_PAGE, "")]


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{LINE}\r\n\r\n{LINE}",
        f"[\n{LINE},\n{LINE}\n]",
        f"[{LINE}, {LINE}]",
        json.dumps([RECORD, RECORD], indent=1),
    ],
    ids=["lines", "scrapy", "one line", "indented"],
)
def test_layouts_of_json(tmp_path, text):
    found = [(entry.title, entry.text, entry.categories) for entry in read_text(tmp_path, text)]
    assert found == [("苹果", "水果。\n产地\n烟台。", ["植物"])] * 2
    assert [type(one) for one in read_text(tmp_path, text[:-30])] == [Entry, Reject]


def test_damage_inside_an_array_does_not_lose_the_rest_silently(tmp_path):
    with pytest.raises(RecolinkError, match="crawl: item 2: item is damaged"):
        read_text(tmp_path, f"[{LINE}, {LINE[:20]}, {LINE}]")


@pytest.mark.parametrize(
    "text",
    [
        "苹果（水果）\tBaiduCARD\t甜，产于<a>烟台</a>\n苹果（水果）\tBaiduTAG\t植物\n苹果（水果）\t别名\t柰子\n",
        '\ufeff实体,属性,值\r\n苹果[水果],描述,"甜，产于烟台"\r\n苹果[水果],标签,植物\r\n苹果[水果],别名,柰子\r\n',
        "苹果$$摘要$$甜，产于烟台\n苹果$$义项描述$$水果\n\n苹果$$标签$$植物\n苹果$$别名$$柰子",
        '值,来源,实体,属性\r"甜，产于烟台",网,苹果[水果],描述\r植物,网,苹果[水果],标签\r柰子,,苹果[水果],别名\r',
        '"苹果（水果）"\t"BaiduCard"\t"甜，产于烟台"\n苹果（水果）\tBAIDUTAG\t植物\t\n苹果（水果）\t别名\t柰子\n```',
    ],
    ids=["CN-DBpedia", "OwnThink", "infobox", "other columns and CR", "retyped"],
)
def test_forms_of_triples(tmp_path, text):
    (entry,) = read_text(tmp_path, text)
    assert (entry.name, entry.title, entry.text) == ("苹果", "苹果（水果）", "甜，产于烟台")
    assert (entry.categories, entry.names) == (["植物"], ["柰子"])


@pytest.mark.parametrize("text", ["实体,属性,值\n苹果,标签,植物,多余\n", "苹果\t标签\t植物\t多余\n"])
def test_a_further_cell_never_joins_the_value(tmp_path, text):
    assert [one.reason for one in read_text(tmp_path, text)] == ["more cells than columns"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_share_of_a_table_knows_its_columns(tmp_path, end):
    file = tmp_path / "a.csv"
    file.write_bytes(end.join(["值,实体,属性", *(f"{n},名{n},号" for n in range(40))]).encode())
    tasks = plan_tasks({Location.of(file): file.stat().st_size}, 100)
    assert len(tasks) > 1
    found = [(entry.name, *entry.facts) for (part,) in tasks for entry in read_part(part)]
    assert found == [(f"名{n}", ("号", str(n))) for n in range(40)]


@pytest.mark.parametrize("task_bytes", [7, 50, 333])
def test_a_split_file_gives_each_line_once(tmp_path, task_bytes):
    (tmp_path / "a.jsonl").write_text("".join(f'{{"title": "名{n}"}}\n' for n in range(40)), "utf-8")
    tasks = plan_tasks({Location.of(tmp_path / "a.jsonl"): (tmp_path / "a.jsonl").stat().st_size}, task_bytes)
    assert len(tasks) > 1
    assert [entry.name for (part,) in tasks for entry in read_part(part)] == [f"名{n}" for n in range(40)]


values = st.recursive(
    st.none() | st.integers() | st.text("a中 \n\x02\x03\x040\ud800") | st.just("<a>北京</a>"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["predicate", "object", "content", "别名"]), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from([*RECORD, "url", "data", "alias", "subject_id", "infobox"]), values))
def test_any_record_fits_the_table(record):
    (batch,) = in_batches([entry_of_record(record)], ENTRY_SCHEMA, lambda _: 1)
    check_offsets(batch.to_pylist()[0])


def test_every_real_file_is_read(real_data):
    found = {file.name: read(file) for file in (real_data / "baike").iterdir()}
    entries = {name: [one for one in some if isinstance(one, Entry)] for name, some in found.items()}
    assert {name: (len(entries[name]), len(some) - len(entries[name])) for name, some in found.items()} == {
        "ccks-kb_data.jsonl": (300, 0),
        "cndbpedia-triples.txt": (58, 0),
        "html-old.tar.xz": (278, 4),  # Four are Baike's own help pages.
        "html-react.tar.xz": (9, 0),
        "infobox-triples.txt": (1045, 1),
        "scrapy-truncated.json": (410, 10),  # The crawler was restarted in mid-record.
    }
    assert all(entry.text for some in entries.values() for entry in some)
    assert all(entry.links for entry in entries["html-react.tar.xz"] if len(entry.text) > 1000)


def entry(name, sense="", text="", lemma_id=0, **fields):
    made = Entry.named(name, sense, lemma_id)
    made.set_text([text])
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def links_of_last(tmp_path, *entries):
    (batch,) = in_batches(entries, ENTRY_SCHEMA, lambda _: 1)
    for name, column in (
        ("head", batch["text"]),
        ("length", [len(one.text) for one in entries]),
        ("page_id", batch["lemma_id"]),
    ):
        batch = batch.append_column(name, pa.array(column))
    rows = name_index.arrange(name_index.index_rows(batch))
    write_group(Location.of(tmp_path), name_index.GROUP, name_index.SCHEMA, [rows])
    page = pages_of(batch, name_index.NameIndex.open(Location.of(tmp_path))).to_pylist()[-1]
    check_offsets(page)
    return [(link["anchor"], link["target"]) for link in page["links"]]


def test_links_reach_their_sense_in_the_crawl_or_not(tmp_path):
    fruit = entry("苹果", "水果", lemma_id=5, senses=[Sense("苹果（公司）", 7, True)], synonyms=["平安果"])
    targets = [("苹果", 5), ("苹果", 7), ("苹果", 0), ("苹果", 8), ("平安果", 9), ("烟台", 3)]
    page = entry("果园", text="".join(mark_link(*target, "它") for target in targets), is_edited=True)
    assert [target for _, target in links_of_last(tmp_path, fruit, page)] == [
        *("苹果（水果）", "苹果（公司）", "苹果（公司）", "苹果（8）", "苹果（水果）", "烟台")
    ]


NAMED = [
    *map(entry, ["北京", "宁波市", "我们", "发展"]),
    entry("北京大学", names=["北大"]),
    entry("李娜", "网球运动员", "她是网球冠军，生于武汉。"),
    entry("李娜", "歌手", "她是歌手，发行过专辑。"),
]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("我们在北京大学发展。北京大学很大。", [("北京大学", "北京大学")]),
        ("他写了《我们》。", [("我们", "我们")]),
        ("北大在宁波。", []),
        (
            "北京大学在宁波市。北大在宁波。",
            [("北京大学",) * 2, ("宁波市",) * 2, ("北大", "北京大学"), ("宁波", "宁波市")],
        ),
        ("李娜是网球比赛的冠军。", [("李娜", "李娜（网球运动员）")]),
        ("歌手李娜的专辑。", [("李娜", "李娜（歌手）")]),
        ("李娜来了。", []),
    ],
)
def test_derived_links(tmp_path, text, links):
    assert links_of_last(tmp_path, *NAMED, entry("某页", text=text)) == links


def test_ordinary_words_and_short_names():
    assert not any(map(is_distinctive, ["我们", "一个人", "发展", "时间", "我的朋友", "2008", "the"]))
    assert all(map(is_distinctive, ["北京大学", "白居易", "NBA", "标准通用标记语言"]))
    assert [*map(shortened, ["浙江省宁波中学", "艾伦·佩姬", "盂县"])] == [{"宁波中学"}, {"艾伦", "佩姬"}, set()]
