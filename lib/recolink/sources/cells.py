"""Lines to rows of cells, with quotes as spreadsheets write them. Broken quotes cost their line alone."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from recolink.sources.lines import Line

MAX_ROW_BYTES = 16 << 20
BROKEN_QUOTE = "unclosed or stray quote"
_FENCE = re.compile(r"\s*+(```++|~~~++) *+\w*+\s*")

Cells = tuple[int, int, list[str], str]
"""A row's first line and first byte, its cells, and "" or else why it cannot be used."""


def is_empty(cells: list[str]) -> bool:
    """So is the Markdown fence that comes with a pasted table."""
    return not any(map(str.strip, cells)) or (len(cells) == 1 and _FENCE.fullmatch(cells[0]) is not None)


def unquoted(cell: str) -> str:
    """For a file whose quotes are text, except where a spreadsheet has put them around a whole cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def split_rows(lines: Iterable[Line], separator: str) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    source = iter(lines)
    waiting: deque[Line] = deque()

    def going_on(first: Line, taken: list[Line]) -> Iterator[str]:
        yield first[1]
        # Lines that a broken quote ran over stand alone. Were each to run over the rest, time would be quadratic.
        while not waiting and (line := next(source, None)):
            taken.append(line)
            if line[2] or line[0] - first[0] > MAX_ROW_BYTES:
                return
            yield line[1]

    number = 1
    while first := waiting.popleft() if waiting else next(source, None):
        offset, text, problem = first
        more: list[Line] = []
        cells = text.rstrip("\r\n").split(separator)
        if '"' in text and not problem:
            parsed = _parse(going_on(first, more), separator)
            # Programs write TSV without quoting, so there a quote that does not make a neat cell is text.
            if parsed is None or (separator == "\t" and any("\t" in cell and "\n" in cell for cell in parsed)):
                waiting.extend(more)
                more, problem = [], "" if separator == "\t" else BROKEN_QUOTE
            else:
                cells = parsed
        yield number, offset, cells, problem
        number += 1 + len(more)


def _parse(lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return None
