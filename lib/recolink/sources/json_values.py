"""The values of JSON Lines, of a JSON array, or of indented objects, one at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from recolink.records import Reject
from recolink.sources.lines import NOT_UTF8, SAVE_AS_UTF8, Line, head_of

MAX_RECORD_BYTES = 32 << 20
"""Of a document. It leaves six bytes for each character of the longest text that the linker takes."""
CUT_OFF = "damaged or cut-off JSON"

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_NOT_BY_LINE = re.compile(rb"\{(?:[^\n]*[,\[{])?[ \t]*\r?\n(?!\{)|\[(?![^\n]*\]\s*\n\s*\{)")
"""An object that goes on in the next line, or an array that is not merely a bad first line."""


def is_by_line(stream: BinaryIO) -> bool:
    return not _NOT_BY_LINE.match(head_of(stream))


def parse_line(line: Line, file: str, position: str) -> Any:
    """Its value, or a reject."""
    _, text, problem = line
    if problem:
        return Reject(file, position, problem, SAVE_AS_UTF8 if problem == NOT_UTF8 else text)
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        return Reject(file, position, "not JSON", f"{error}: {text[:200].strip()}")


def read_items(stream: BinaryIO, file: str, limit: int) -> Iterator[tuple[str, Any]]:
    """The position and value of each item, of up to `limit` characters, in any layout.

    Nothing tells where the item after a bad one starts, so a reject is the last. With `CUT_OFF`, nothing followed it.
    """
    text = io.TextIOWrapper(stream, "utf-8-sig")
    held, start, number = "", 0, 1
    while True:
        position = f"item {number}"
        start = _BETWEEN_VALUES.match(held, start).end()  # type: ignore[union-attr]
        try:
            value, start = _DECODER.raw_decode(held, start)
        except (ValueError, RecursionError):
            held, start = held[start:], 0
        else:
            yield position, value
            number += 1
            continue
        try:
            more = text.read(min(max(1 << 20, len(held)), limit + 1 - len(held)))
        except UnicodeDecodeError as error:
            if error.reason != "unexpected end of data":
                yield position, Reject(file, position, NOT_UTF8, SAVE_AS_UTF8)
                return
            more = ""
        if not more:
            break
        held += more
    if len(held) > limit or held.rstrip().endswith("]"):
        yield position, Reject(file, position, "item is damaged or too large", "the items after it cannot be read")
    elif held:
        yield position, Reject(file, position, CUT_OFF, held[:1000])
