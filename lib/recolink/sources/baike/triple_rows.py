"""Lines of triples, gathered by subject as far as they stand together."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from recolink.records import Reject
from recolink.sources.baike.entries import Entry, clean
from recolink.sources.baike.forms import HEADER
from recolink.sources.baike.triples import MAX_TRIPLES
from recolink.sources.cells import Cells, is_empty, split_rows, unquoted
from recolink.sources.delimited import Layout
from recolink.sources.lines import Line


def read_triples(lines: Iterable[Line], layout: Layout, file: str) -> Iterator[Entry | Reject]:
    pick, needed, width = itemgetter(*layout.places), max(layout.places) + 1, layout.width
    entry: Entry | None = None
    written = subject = ""
    for _, offset, cells, problem in _rows(lines, layout):
        first, attribute, value = pick(cells) if len(cells) >= needed else ("", "", "")
        attribute, value = attribute.strip(), value.strip()
        if attribute[:1] == '"':  # Every cell is in quotes.
            first, attribute, value = map(unquoted, (first, attribute, value))
        if first != written:
            written, subject = first, clean(first)
        if not problem and not (subject and attribute):
            if is_empty(cells):
                continue
            problem = "not a triple"
        if not problem and len(cells) > width and any(map(str.strip, cells[width:])):
            problem = "more cells than columns"
        if problem:
            yield Reject(file, f"byte {offset}", problem, layout.separator.join(cells)[:1000].strip())
        elif (subject, attribute, value) != HEADER:
            if not entry or entry.name != subject or len(entry.facts) == MAX_TRIPLES:
                if entry:
                    yield entry
                entry = Entry(subject, subject, kind="triples", place=f"{file} {offset:015}")
            entry.facts.append((attribute, value))
    if entry:
        yield entry


def _rows(lines: Iterable[Line], layout: Layout) -> Iterator[Cells]:
    """Only in a file with a header are quotes a spreadsheet's. In the others they are text, as in many titles."""
    if layout.header_line:
        return split_rows(lines, layout.separator)
    return ((0, offset, text.split(layout.separator), problem) for offset, text, problem in lines)
