import bz2
import html
import re
from collections import Counter
from functools import cache
from xml.sax.saxutils import escape

import mwparserfromhell
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exports import check_offsets
from recolink.sources.mediawiki.site import Site
from recolink.sources.wikitext.pairing import MAX_NESTING
from recolink.sources.wikitext.parser import WikitextParser
from recolink.text.language import language_of
from recolink.text.titles import normalise_title


@cache
def parser(language="en"):
    site = Site(language_of(language), True, (), None)
    return WikitextParser(site.language, site.link_prefixes())


def parse_all(wikitexts, language="en"):
    parsed = parser(language).parse([escape(wikitext).encode() for wikitext in wikitexts])
    lists = {
        name: getattr(parsed, name).by_page(len(wikitexts)) for name in ("links", "categories", "bold_names", "fields")
    }
    columns = {"text": parsed.text, **lists}
    for column in columns.values():
        column.validate(full=True)
    pages = [{name: column[row].as_py() for name, column in columns.items()} for row in range(len(wikitexts))]
    for page in pages:
        check_offsets(page)
    return pages


def parse(wikitext, language="en"):
    return parse_all([wikitext], language)[0]


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        ("One\nline.\n\nNext.\n== Head ==\n* a\n#: b\n----\nEnd", "One line.\nNext.\nHead\na\nb\nEnd"),
        ("'''Bold''' and ''Titanic'''s '''''both'''''", "Bold and Titanic's both"),
        ("A<ref name=x>{{cite|b}}</ref> c<ref name=x/>.<!-- <ref> [[d]] -->", "A c."),
        ("A ({{IPA|x}}; born 1) b ({{efn|y}}) c {{cn}}, d", "A (born 1) b c, d"),
        ("a\n{| class=x\n| b {{c\n|}}\n|}\nd", "a d"),
        ("{{s-start}}\n|-\n| cell\n! head\n{{end}}\nText", "Text"),
        ("[[File:a.png|thumb|A [[b]] [http://c d]]]e [[fr:F]] [[:fr:G|g]] [[wikt:h|h]]", "e g h"),
        ("{{lang|fr|la ''vie''|italic=no}} {{lang-de|Haus}} {{nowrap|1=a = b}}", "la vie Haus a = b"),
        ("{{convert|5|km|mi|abbr=on}}, {{cvt|1|to|2|m}}{{ndash}}{{formatnum:12}}", "5 km, 1 to 2 m–12"),
        ("a&nbsp;b &Eacute;&eacute; &#x1F600;&#65; R&D &bogus; &#xD800;", "a b Éé 😀A R&D &bogus; &#xD800;"),
        ("<nowiki>[[a]] ''b''</nowiki> <math>{{x}</math>1 < 2<br/>c<small>d</small>", "[[a]] ''b'' 1 < 2\ncd"),
        ("[https://a.org the site] [http://b] [sic] __NOTOC__", "the site [sic]"),
        ("stray ]] }} and {{ [[ stay", "stray ]] }} and {{ [[ stay"),
        ("{{a|<ref>}}</ref>}}b {{{1|}}}", "b"),
    ],
)
def test_prose(wikitext, prose):
    assert parse(wikitext)["text"] == prose


def test_links_have_offsets_in_code_points_or_none():
    page = parse(
        "😀 [[bus]]es, [[new_York#Name| ''the'' city ]]{{box|a=[[B{{!}}c]]}}<ref>[[ßd]]</ref> [[#Top|up]] [[CSI: NY]]"
    )
    assert [tuple(link.values()) for link in page["links"]] == [
        ("Bus", "buses", 2, 7),
        ("New York", "the city", 9, 17),
        ("B", "c", -1, -1),
        ("ßd", "ßd", -1, -1),
        ("CSI: NY", "CSI: NY", 21, 28),
    ]


def test_categories_and_the_bold_names_of_the_lead():
    page = parse("{{box|'''No'''}}'''A [[b]]''' or '''C'''.\n==H==\n'''Late''' [[category: x_y|key]] [[:Category:Z]]")
    assert (page["bold_names"], page["categories"], len(page["links"])) == (["A b", "C"], ["X y"], 1)


def test_chinese_variants_fields_and_no_link_trail():
    page = parse(
        "{{大学|简称 = 北大<br>[[PKU]]<ref>x</ref>|空=}}-{H|zh-cn:甲;}--{zh-tw:資訊;zh-cn:信息;}--{乙}-[[北京]]abc",
        "zh",
    )
    assert page["text"] == "信息乙北京abc"
    assert page["fields"] == [{"name": "简称", "value": "北大\nPKU"}]
    assert page["links"][-1]["anchor"] == "北京"


def test_real_variant_markup_leaves_no_trace(real_data):
    page = parse((real_data / "dumps/zhwiki-variant-markup.wikitext").read_text("utf-8"), "zh")
    assert len(page["text"]) > 10_000
    assert not re.search(r"-\{|\}-|zh-(cn|tw|han)", page["text"])


def test_only_the_page_that_nests_too_deeply_is_flagged():
    nested = [("{{a|" * depth + "[[b]]" + "}}" * depth).encode() for depth in (MAX_NESTING - 1, MAX_NESTING, 1)]
    parsed = parser().parse(nested)
    assert (parsed.too_deep.tolist(), parsed.links.page.tolist()) == ([False, True, False], [0, 2])


PIECES = (
    "[[~]]~{{~}}~{{{~|~\n{|~\n|}~\n|~\n~\n*~\n==~==~[~]~[[a]]~[[a|~[http://a ~<ref>~</ref>~<ref/>~<nowiki>~</nowiki>~"
    "<math>~</math>~<br>~<!--~-->~'''~''~&amp;~&#10;~&#x4e2d;~&~(~)~,~ ~a~é~中~😀~File:~Category:~:~=~lang~nowrap~"
    "convert~to~ndash~{{!}}~-{~}-~\x01~__A__"
)
markup = st.lists(st.sampled_from(PIECES.split("~")), max_size=40).map("".join)


@settings(max_examples=400)
@example(["( ''')中'''"], "en")  # Tidying cuts the text back to before the start of the bold name.
@given(st.lists(markup, min_size=1, max_size=4), st.sampled_from(["en", "zh", "el"]))
def test_any_markup_gives_exact_offsets_whatever_its_neighbours(wikitexts, language):
    pages = parse_all(wikitexts, language)
    assert pages[-1] == parse(wikitexts[-1], language)
    assert not any(re.search("[\x00-\x09]", page["text"]) for page in pages)


@example("\U0002f800")  # A compatibility ideograph, which composing replaces.
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="[]{}<>|:"), max_size=12))
def test_the_quick_way_to_a_target_equals_the_full_one(target):
    found = [link["target"] for link in parse(f"[[{target}|a]]")["links"]]
    assert found == [title for title in [normalise_title(target)] if title]


def test_links_agree_with_mwparserfromhell(real_data):
    """On the target, and on the anchor with the letters that follow it. What differs is broken markup, which the two
    repair differently, templates inside a target or anchor, and links whose anchor is empty or another link."""
    with bz2.open(next((real_data / "enwiki").glob("*multistream2.xml*"))) as dump:
        xml = dump.read(3 << 20).decode(errors="ignore")
    wikitexts = [html.unescape(text) for text in re.findall(r"<text[^>]*>([^<]*)</text>", xml)]
    shared = either = 0
    for wikitext, page in zip(wikitexts, parse_all(wikitexts), strict=True):
        ours = Counter((link["target"], link["anchor"]) for link in page["links"])
        theirs = Counter(their_links(wikitext))
        shared += (ours & theirs).total()
        either += (ours | theirs).total()
    print(f"{shared} of {either} links agree")
    assert either > 10_000
    assert shared / either >= 0.99


def their_links(wikitext):
    prefixes = {prefix.lower() for prefix in Site(language_of("en"), True, (), None).link_prefixes()}
    # It takes a gallery for plain text, and can lose what follows an odd run of quotes.
    code = mwparserfromhell.parse(re.sub(r"(</?)(gallery|imagemap|timeline)", r"\1ref", wikitext), skip_style_tags=True)
    at = 0
    for link in code.ifilter_wikilinks():
        at = wikitext.find(str(link), at) + 1
        written = link.title.strip_code().strip().removeprefix(":")
        prefix = written.partition(":")[0].strip() if ":" in written else ""
        is_article = prefix.lower() not in prefixes and not re.fullmatch("[a-z]{2,3}(-[a-z-]+)?", prefix)
        if is_article and (target := normalise_title(written)):
            anchor = re.sub("''+", "", written if link.text is None else link.text.strip_code())
            trail = re.compile("[a-z]*").match(wikitext, at - 1 + len(str(link)))[0]
            yield target, " ".join((anchor + trail).split())
