"""A batch of wikitexts to Arrow columns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recolink.compiled import Array, kernel
from recolink.sources.wikitext import prose
from recolink.sources.wikitext.characters import PADDING, unescape
from recolink.sources.wikitext.keywords import keyword_table
from recolink.sources.wikitext.pairing import mark_pairs
from recolink.sources.wikitext.variants import choose_variants
from recolink.text.language import Language
from recolink.text.titles import normalise_title

# Few targets need more than a capital. Those with these characters go through Python.
_UNUSUAL_TITLE = (
    r"^[^\x21-\x39\x3b-\x7e\p{Han}]|[#%&_\x{a0}\x{300}-\x{36f}\x{2000}-\x{200f}\x{2028}-\x{202f}\x{3000}"
    r"\x{f900}-\x{faff}\x{2f800}-\x{2fa1f}]|  | $"
)
_FIELD = r"(?s)^\s*(?P<name>[^=\n]*[^=\s])\s*=\s*(?P<value>.*\S)"


class Items(NamedTuple):
    """Values of one kind, in order, and the page that each is on."""

    values: pa.Array
    page: Array

    def where(self, keep: Array | pa.Array) -> "Items":
        keep = np.asarray(keep)
        return Items(self.values.filter(keep), self.page[keep])

    def by_page(self, pages: int) -> pa.ListArray:
        return pa.ListArray.from_arrays(np.searchsorted(self.page, np.arange(pages + 1)).astype(np.int32), self.values)


class Parsed(NamedTuple):
    text: pa.Array
    too_deep: Array
    """Whether a page was left empty because it nests too deeply."""
    links: Items
    opens_line: Array
    """Whether a link is the first in its line of prose."""
    categories: Items
    templates: Items
    bold_names: Items
    fields: Items
    """The named parameters of the lead's templates, in Chinese only."""


class WikitextParser:
    def __init__(self, language: Language, prefixes: Mapping[str, int], capitalise: bool = True) -> None:
        """`prefixes` gives namespaces and other wikis their kind of link, from `keywords`."""
        self._keywords = keyword_table(prefixes)
        self._capitalise = capitalise
        self._is_chinese = language.code == "zh"
        spaced_trail = prose.ASCII_TRAIL if language.code == "en" else prose.LETTER_TRAIL
        self._trail = spaced_trail if language.spaced else prose.NO_TRAIL

    def parse(self, pages: Sequence[bytes]) -> Parsed:
        """Each page is valid UTF-8, escaped as it is in an XML export."""
        if self._is_chinese:
            pages = [choose_variants(page.decode()).encode() if b"-{" in page else page for page in pages]
        xml = np.frombuffer(b"".join(pages), np.uint8)
        bounds = np.cumsum([0, *map(len, pages)])
        # Room for the worst case costs nothing until it is written to. A byte is part of three items at most.
        room = len(xml) + PADDING
        page, text, strings = (np.empty(size, np.uint8) for size in (room, room, 3 * room))
        items = np.empty((room, 5), np.int32)
        items[0] = 0
        text_ends, item_ends = np.zeros((2, len(pages) + 1), np.int32)
        too_deep = np.zeros(len(pages), np.bool_)
        arrays = (page, text, items, strings, text_ends, item_ends, too_deep)
        _parse_pages(self._keywords, self._trail, self._is_chinese, xml, bounds, *arrays)

        values = _strings(strings, items[: item_ends[-1] + 1, prose.STRING_END])
        items = items[1 : item_ends[-1] + 1]
        page_of_item = np.repeat(np.arange(len(pages)), np.diff(item_ends))

        def of_kind(kind: int) -> Items:
            rows = np.flatnonzero(items[:, prose.KIND] == kind)
            return Items(values.take(rows), page_of_item[rows])

        anchors, spans = of_kind(prose.ANCHOR), items[items[:, prose.KIND] == prose.ANCHOR]
        targets = self._normalise(of_kind(prose.TARGET).values)
        columns = [targets, anchors.values, spans[:, prose.START], spans[:, prose.END]]
        links = Items(pa.StructArray.from_arrays(columns, ["target", "anchor", "start", "end"]), anchors.page)
        leaves_page = np.asarray(pc.not_equal(targets, ""))
        categories, fields = of_kind(prose.CATEGORY), of_kind(prose.FIELD)
        fields = fields._replace(values=pc.extract_regex(fields.values, _FIELD))
        return Parsed(
            _strings(text, text_ends),
            too_deep,
            links.where(leaves_page),
            spans[leaves_page, prose.OPENS_LINE].astype(bool),
            _trimmed(categories._replace(values=self._normalise(categories.values))),
            _trimmed(of_kind(prose.TEMPLATE)),
            _trimmed(of_kind(prose.BOLD_NAME)),
            fields.where(fields.values.is_valid()),
        )

    def _normalise(self, titles: pa.Array) -> pa.Array:
        unusual = pc.match_substring_regex(titles, _UNUSUAL_TITLE)
        normal = [normalise_title(title, self._capitalise) for title in titles.filter(unusual).to_pylist()]
        if self._capitalise:
            _, offsets, data = titles.buffers()
            starts = np.frombuffer(offsets, np.int32)[: len(titles) + 1]
            letters, starts = np.frombuffer(data, np.uint8), starts[:-1][np.diff(starts) > 0]
            letters[starts[(letters[starts] >= ord("a")) & (letters[starts] <= ord("z"))]] -= 32
        return pc.replace_with_mask(titles, unusual, pa.array(normal, pa.string()))


def _strings(data: Array, offsets: Array) -> pa.Array:
    return pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets.copy()), pa.py_buffer(data[: offsets[-1]])
    )


def _trimmed(items: Items) -> Items:
    values = pc.utf8_trim(items.values, " \n,")
    return Items(values, items.page).where(pc.not_equal(values, ""))


@kernel
def _parse_pages(
    keywords: Array,
    trail: int,
    with_fields: bool,
    xml: Array,
    bounds: Array,
    page: Array,
    text: Array,
    items: Array,
    strings: Array,
    text_ends: Array,
    item_ends: Array,
    too_deep: Array,
) -> None:
    for number in range(len(too_deep)):
        size = unescape(keywords, xml, bounds[number], bounds[number + 1], page)
        out = text[text_ends[number] :]
        too_deep[number] = not mark_pairs(keywords, page, size)
        if too_deep[number]:
            size = 0
        else:
            size = prose.write_prose(keywords, trail, with_fields, page, size, out, items, strings)
        text_ends[number + 1] = text_ends[number] + size
        item_ends[number + 1] = items[0, prose.KIND]
        byte = points = 0
        for row in range(item_ends[number] + 1, item_ends[number + 1] + 1):
            if items[row, prose.START] >= 0:
                for column in range(prose.START, prose.END + 1):
                    while byte < items[row, column]:
                        points += out[byte] & 0xC0 != 0x80
                        byte += 1
                    items[row, column] = points
