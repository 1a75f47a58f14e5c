import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recolink import Linker, RecolinkError
from recolink.linking.limits import MAX_CHARACTERS

PLANET = "Mercury is the closest planet to the Sun, and its orbit lies inside that of Venus."
METAL = "Mercury is a toxic metal, denser than lead, and miners once used it to extract gold and silver."
PIECES = [
    "Mercury",
    "Venus",
    "Aston Martin",
    "Inc",
    "'s",
    " ",
    ", ",
    ". ",
    "\n",
    "İ",
    "ß",
    "😀",
    "e\u0301",
    "北京",
    "&",
    "\0",
    "the",
]


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.load(sample_home)


def entity(linker, text, name, **options):
    return linker.link(text, [(text.rindex(name), text.rindex(name) + len(name))], **options)[0].entity


def test_context_decides(linker):
    assert entity(linker, PLANET, "Mercury") == "Mercury (planet)"
    assert entity(linker, METAL, "Mercury") == "Mercury (element)"


@pytest.mark.parametrize(
    "name", ["ASTON MARTIN", "Aston Martin Ltd", "the Aston-Martin", "Aston Martin's", "Astón Martin", "Aston Martins"]
)
def test_other_spellings_find_the_entity(linker, name):
    assert entity(linker, f"Cars by {name} are built in England.", name, min_confidence=0) == "Aston Martin"


def test_a_short_form_follows_the_longer_name(linker):
    assert (
        entity(linker, "Aston Martin builds cars. Martin is based in England.", "Martin", min_confidence=0)
        == "Aston Martin"
    )


def test_an_unknown_name_gets_no_entity(linker):
    [link] = linker.link("Zzyzx is far away.", [(0, 5)], min_confidence=0)
    assert (link.mention, link.entity, link.confidence) == ("Zzyzx", None, 0)


def test_links_come_in_the_order_of_the_spans(linker):
    assert [link.mention for link in linker.link(PLANET, [(76, 81), (0, 7), (76, 81)])] == ["Venus", "Mercury", "Venus"]


def test_each_occurrence_is_found_at_its_own_offsets(linker):
    text = "😀 İ e\u0301 We flew from Seattle to Oregon, and from Oregon to Seattle."
    found = [(link.start, link.entity) for link in linker.link(text)]
    assert found == [
        (text.index("Seattle"), "Seattle"),
        (text.index("Oregon"), "Oregon"),
        (text.rindex("Oregon"), "Oregon"),
        (text.rindex("Seattle"), "Seattle"),
    ]


@settings(max_examples=150)
@given(st.data())
def test_any_text_links_alone_as_in_a_batch(linker, data):
    texts = data.draw(
        st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join), max_size=4)
    )
    spans = []
    for text in texts:
        ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
        spans.append(data.draw(st.none() | st.lists(ends, max_size=5, unique=True).map(sorted)) if text else None)
    alone = [(number, *link) for number, text in enumerate(texts) for link in linker.link(text, spans[number], 0)]
    assert [tuple(row.values()) for row in linker.link_batch(texts, spans, 0).to_pylist()] == alone
    assert all(
        texts[number][start:end] == mention and 0 <= rest[1] <= 1 for number, start, end, mention, *rest in alone
    )


def test_threads_share_a_linker(linker):
    texts = [PLANET * 50, METAL * 50] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(linker.link, texts)) == list(map(linker.link, texts))


def test_explain_agrees_with_link(linker):
    explanations = linker.explain(METAL, [(0, 7)])
    assert [explanation.link for explanation in explanations] == linker.link(METAL, [(0, 7)])
    best, *others = explanations[0].candidates
    assert best.entity == "Mercury (element)"
    assert "metal" in best.words
    assert "Mercury (planet)" in [other.entity for other in others]


@pytest.mark.parametrize(
    ("text", "spans", "cause"),
    [
        ("abc", [(1, 4)], "outside its text"),
        ("abc", [(2, 2)], "empty"),
        ("a" * (MAX_CHARACTERS + 1), None, "limit"),
        (b"abc", None, "not bytes"),
        ("abc", [{"start": 0, "end": 1}], "not a pair"),
        ("abc", [(0, 1.5)], "not a pair"),
        ("abc", (0, 1), "not a pair"),
    ],
    ids=range(7),
)
def test_bad_documents_are_refused(linker, text, spans, cause):
    with pytest.raises(RecolinkError, match=cause):
        linker.link(text, spans)


def test_a_batch_is_a_list_of_texts_with_spans_for_each(linker):
    with pytest.raises(RecolinkError, match="list of texts"):
        linker.link_batch(PLANET)
    with pytest.raises(RecolinkError, match="2 texts have 1 lists"):
        linker.link_batch([PLANET, METAL], [[(0, 7)]])


def test_a_newer_format_is_refused(linker, tmp_path):
    folder = shutil.copytree(str(linker.folder), tmp_path / "release")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(RecolinkError, match="format 99"):
        Linker.open(folder)


def test_linking_loads_neither_spark_nor_xgboost(sample_home):
    script = f"import sys, recolink; recolink.Linker.load({str(sample_home)!r}).link('Venus'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "numba" in modules
    assert not {"pyspark", "xgboost"} & set(modules)


def test_a_chinese_name_is_not_found_inside_a_longer_one(chinese_sample_home):
    linker = Linker.load(chinese_sample_home)
    assert [link.entity for link in linker.link("他住在南京市，喜欢这里。")] == ["南京市"]
    assert linker.link("他在南京市星光公司工作。") == []
