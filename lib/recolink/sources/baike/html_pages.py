"""Saved pages, in the layout up to 2023 and in the later one, whose class names end in a changing hash."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.baike.entries import Entry, Sense, clean, mark_link, read_address, sense_title
from recolink.sources.html_limits import check_html

_HEADING = ".lemmaWgt-lemmaTitle-title h1, h1.J-lemma-title, h1[class*=lemmaTitle_]"
_BLOCKS = ".para, [class^=para_], .para-title .title-text, [class^=paraTitle_] h2, [class^=paraTitle_] h3"
_FIELDS = ".basicInfo-item, [class^=basicInfoItem_]"
_NOT_TEXT = """script, style, svg, [class^=sup-], [class^=supWrap_], [class^=ttsBtn_], .title-prefix, .toggle,
    .lemma-picture, .lemma-album, .lemma-map, [class^=lemmaPicture_], [class^=lemmaAlbum_]"""
_LINE_BREAK = "\x05"
_ABOUT_BAIKE = "百度百科："
_OLD_ID = re.compile(r"""newLemmaId["']?\s*[:=]\s*["']?(\d{1,15})""")
_PAGE_DATA = re.compile(r"PAGE_DATA\s*=\s*(?=\{)")


def read_page(html: str, file: str, position: str = "") -> Entry | Reject:
    try:
        check_html(html)
    except RecolinkError as error:
        return Reject(file, position, "page too complex", str(error))
    tree = LexborHTMLParser(html)
    name, title = (clean(node.text()) if node else "" for node in map(tree.css_first, (_HEADING, "title")))
    if not name or name.startswith(_ABOUT_BAIKE):
        return Reject(file, position, "not a Baike entry", title[:200])
    data, old_id = _page_data(html), _OLD_ID.search(html)
    # Only an entry that shares its name has its sense in the page's title.
    sense = re.fullmatch(r"（(.*)）_百度百科", title.removeprefix(name))
    entry = Entry.named(name, sense[1] if sense else "", _id(data.get("lemmaId")) or int(old_id[1] if old_id else 0))
    entry.is_edited = True
    if tree.css_first(".lemmaWgt-subLemmaListTitle"):
        return _as_list_of_senses(entry, tree)
    entry.senses = _old_senses(entry, tree) or _new_senses(entry, data)
    entry.synonyms = [clean(node.text()) for node in _outermost(tree, ".viewTip-fromTitle")]
    entry.add_names(entry.synonyms)
    entry.add_tags(node.text() for node in _outermost(tree, "#open-tag-item .taglist"))
    entry.add_tags(
        tag for kind in _objects(data, "extData", "classify") for tag in str(kind.get("path", "")).split("/")
    )
    _read_content(entry, tree)
    return entry


def _read_content(entry: Entry, tree: LexborHTMLParser) -> None:
    for node in list(_outermost(tree, _NOT_TEXT)):
        node.decompose()
    for node in tree.css("br"):
        node.replace_with(_LINE_BREAK)
    for node in reversed(tree.css("a[href*='/item/']")):
        name, lemma_id = read_address(node.attributes.get("href") or "")
        if name and not name.startswith(_ABOUT_BAIKE):
            node.replace_with(mark_link(name, lemma_id, node.text()))
    fields, label = {}, ""
    for node in tree.css(_FIELDS):  # A long field comes twice, the second time in full.
        if node.tag == "dt":
            label = "".join(node.text().split())
        else:
            fields[label] = _text(node)
    for name, value in fields.items():
        entry.add_fact(name, value)
    paragraphs = []
    for block in _outermost(tree, f"{_BLOCKS}, table"):
        if block.tag == "table":
            entry.add_links_outside_text(block.text())
        else:
            paragraphs.append(_text(block))
    entry.set_text(paragraphs)


def _text(node: LexborNode) -> str:
    """Line breaks in the source are only its layout."""
    return node.text().replace("\n", "").replace(_LINE_BREAK, "\n")


def _outermost(tree: LexborHTMLParser, selector: str) -> Iterator[LexborNode]:
    inner: set[int] = set()
    for node in tree.css(selector):
        if node.mem_id not in inner:
            inner = {node.mem_id, *(nested.mem_id for nested in node.css(selector))}
            yield node


def _as_list_of_senses(entry: Entry, tree: LexborHTMLParser) -> Entry:
    entry.kind, entry.title = "disambiguation", sense_title(entry.name, "消歧义")
    lines = []
    for node in tree.css(".para-list .para a[href]"):
        name, lemma_id = read_address(node.attributes["href"] or "")
        entry.senses.append(Sense(sense_title(name, node.text().partition("：")[2]), lemma_id, False))
        lines.append(mark_link(name, lemma_id, node.text()))
    entry.set_text(lines)
    return entry


def _old_senses(entry: Entry, tree: LexborHTMLParser) -> list[Sense]:
    """The default sense is listed first."""
    senses: list[tuple[str, Sense]] = []
    for node in tree.css(".polysemantList-wrapper .item > *"):
        name, lemma_id = (
            read_address(node.attributes.get("href") or "") if node.tag == "a" else (entry.name, entry.lemma_id)
        )
        senses.append((name, Sense(sense_title(name, node.text()), lemma_id, not senses)))
    # A page reached through a synonym lists the senses of that synonym.
    return [sense for _, sense in senses] if all(name == entry.name for name, _ in senses) else []


def _new_senses(entry: Entry, data: dict[str, Any]) -> list[Sense]:
    return [
        Sense(
            clean(str(lemma.get("redirectTitle") or "")) or sense_title(entry.name, str(lemma.get("lemmaDesc") or "")),
            _id(lemma.get("lemmaId")),
            bool(lemma.get("isDefault")),
        )
        for lemma in _objects(data, "navigation", "lemmas")
        if lemma.get("lemmaTitle") == entry.name
    ]


def _page_data(html: str) -> dict[str, Any]:
    start = _PAGE_DATA.search(html)
    try:
        return json.JSONDecoder().raw_decode(html, start.end())[0] if start else {}
    except (ValueError, RecursionError):
        return {}


def _objects(data: dict[str, Any], outer: str, inner: str) -> list[dict[str, Any]]:
    found = data[outer].get(inner) if isinstance(data.get(outer), dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _id(value: Any) -> int:
    return value if isinstance(value, int) and 0 < value < 10**15 else 0
