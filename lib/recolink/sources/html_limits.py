"""Refusing HTML that would take a parser quadratic time or memory, in one quick pass before it is parsed.

For most tags a parser searches the elements that are open, so this pass follows which those are.
"""

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.errors import RecolinkError
from recolink.sources import html_elements as e

MAX_ELEMENTS = 250_000
MAX_DEPTH = 4_096
MAX_NESTED_BYTES = 500_000_000
"""Text counts once for each element that holds it, and a tag as `_TAG_BYTES` of text. It is some seconds' work."""
MAX_OPTIONS = 10_000
MAX_TAG_ATTRIBUTES = 1_000
MAX_ATTRIBUTES = 1_000_000

_ELEMENTS, _DEPTH, _NESTED, _OPTIONS, _ATTRIBUTES = range(1, 6)
_CAUSES = {
    _ELEMENTS: f"over {MAX_ELEMENTS:,} elements",
    _DEPTH: f"elements are nested over {MAX_DEPTH:,} deep",
    _NESTED: f"its size times its depth is over {MAX_NESTED_BYTES:,}",
    _OPTIONS: f"a menu has over {MAX_OPTIONS:,} options",
    _ATTRIBUTES: f"over {MAX_TAG_ATTRIBUTES:,} attributes of a tag, or {MAX_ATTRIBUTES:,} in all",
}
_SMALL_PAGE, _FEW_TAGS = 200_000, 2_000
"""Most pages are within both. They take seconds at worst, and checking them all would cost more."""
_TAG_BYTES = 16
_TABLE = e.element_table()
_P, _FORM, _OPTION, _SELECT, _TABLE_NAME = map(e.name_key, ("p", "form", "option", "select", "table"))
_NAME, _TRAITS, _LOOK, _SIZE = range(4)
"""The columns of an open element. Formatting tags with the same text have the same look."""
_SPACE, _BANG, _QUOTE, _APOSTROPHE, _HYPHEN, _SLASH, _LESS, _EQUALS, _GREATER, _QUESTION = b" !\"'-/<=>?"


def check_html(html: str) -> None:
    if len(html) <= _SMALL_PAGE and html.count("<") <= _FEW_TAGS:
        return
    # Every scan of the kernel ends at one of the signs that are added here.
    page = np.frombuffer(html.encode(errors="replace") + b"\"'--><>", np.uint8)
    opened, reopening = np.empty((2, MAX_DEPTH + 2, 4), np.int64)
    opened[0] = 0
    if cause := _passed_limit(page, np.flatnonzero(page == _LESS), _TABLE, opened, reopening):
        raise RecolinkError(_CAUSES[cause])


@kernel
def _passed_limit(page: Array, starts: Array, table: Array, opened: Array, reopening: Array) -> int:
    """Row 0 of `opened` stands for the page. `reopening` holds formatting that was cut short, innermost first."""
    depth = waiting = end = raw = int64(0)
    elements = nested = options = attributes = merged = 0
    for number in range(len(starts) - 1):
        start = starts[number]
        closes = page[start + 1] == _SLASH
        first = start + 1 + closes
        if start < end or (raw and not closes):
            continue
        key, after = _read_name(page, first)
        if raw and key != raw:
            continue
        if key == 0:
            if closes or page[first] == _BANG or page[first] == _QUESTION:
                nested += depth * (start - end)
                end, elements = _pass_comment(page, start), elements + 1
            continue
        text, raw = start - end, int64(0)
        end, count = _read_attributes(page, after, starts[-1])
        slot = key % e.SLOTS
        while table[slot, e.KEY] != 0 and table[slot, e.KEY] != key:
            slot = (slot + 1) % e.SLOTS
        name, traits, stops = table[slot, e.NAME] or key, table[slot, e.TRAITS], table[slot, e.STOPS]

        if text:
            elements += _reopen(opened, depth, reopening, waiting)
            depth, waiting = depth + waiting, 0
        if closes:
            depth, waiting = _close(opened, depth, reopening, waiting, name, stops)
        else:
            if opened[depth, _TRAITS] & e.FOREIGN and (traits & e.TABLE_PART or not traits & (e.BLOCK | e.VOID)):
                traits = e.VOID if page[end - 2] == _SLASH else e.FOREIGN
            elif (traits & e.FOREIGN and page[end - 2] == _SLASH) or (
                traits & e.TABLE_PART and not _is_open(opened, depth, _TABLE_NAME)
            ):
                traits = e.VOID
            if traits & e.ENDS_ITS_LIKE and (name != _OPTION or opened[depth, _NAME] == _OPTION):
                depth, waiting = _close(opened, depth, reopening, waiting, name, stops)
            if not traits & e.BLOCK:
                elements += _reopen(opened, depth, reopening, waiting)
                depth, waiting = depth + waiting, 0
            elif not traits & e.SCOPE:
                depth, waiting = _close(opened, depth, reopening, waiting, int64(_P), int64(e.SCOPE))
            options = 0 if name == _SELECT and not _is_open(opened, depth, _SELECT) else options + (name == _OPTION)
            merged += count if traits & e.MERGED else 0
            if traits & e.RAW:
                raw = key
            elif not traits & e.VOID:
                depth += 1
                opened[depth, _NAME], opened[depth, _TRAITS], opened[depth, _SIZE] = name, traits, end - start
                opened[depth, _LOOK] = _look(page, start, end) if traits & e.FORMATTING else 0
        elements += not closes or name == _P
        attributes += count
        nested += (depth + waiting) * (text + _TAG_BYTES)
        if depth + waiting > MAX_DEPTH:
            return _DEPTH
        if options > MAX_OPTIONS:
            return _OPTIONS
        if max(count, merged) > MAX_TAG_ATTRIBUTES or attributes > MAX_ATTRIBUTES:
            return _ATTRIBUTES
        if elements > MAX_ELEMENTS or nested > MAX_NESTED_BYTES:
            break
    nested += depth * (starts[-1] - end)
    return _ELEMENTS if elements > MAX_ELEMENTS else _NESTED if nested > MAX_NESTED_BYTES else 0


@step
def _read_name(page: Array, i: int) -> tuple[int, int]:
    """Its key, or 0 if no tag starts here, and its end."""
    key = int64(0)
    if 97 <= page[i] | 32 <= 122:
        while page[i] > _SPACE and page[i] != _SLASH and page[i] != _GREATER:
            key = (key * 131 + (int64(page[i]) | 32)) & 0xFFFFFFFFFFFF
            i += 1
    return key, i


@step
def _pass_comment(page: Array, start: int) -> int:
    """Where it ends. Other markup that is no tag, such as `<?xml` or `</3`, is a comment up to the next `>`."""
    is_real = page[start + 1] == _BANG and page[start + 2] == _HYPHEN and page[start + 3] == _HYPHEN
    end = start + 2
    while page[end] != _GREATER or (is_real and (page[end - 1] != _HYPHEN or page[end - 2] != _HYPHEN)):
        end += 1
    return end


@step
def _read_attributes(page: Array, i: int, last: int) -> tuple[int, int]:
    """The end of a tag, and how many attributes it has."""
    count = 0
    while i < last and page[i] != _GREATER:
        if page[i] == _EQUALS:
            i += 1
            while page[i] <= _SPACE:
                i += 1
            quote = page[i]
            if quote in (_QUOTE, _APOSTROPHE):
                i += 1
                while i < last and page[i] != quote:
                    i += 1
                i += 1
            else:
                while page[i] > _SPACE and page[i] != _GREATER:
                    i += 1
        elif page[i] <= _SPACE or page[i] == _SLASH:
            i += 1
        else:
            count += 1
            while page[i] > _SPACE and page[i] != _EQUALS and page[i] != _GREATER and page[i] != _SLASH:
                i += 1
    return min(i + 1, last), count


@step
def _close(opened: Array, depth: int, reopening: Array, waiting: int, name: int, stops: int) -> tuple[int, int]:
    """End the innermost element of this name, if it is in reach, and give the new depth and `waiting`."""
    for row in range(waiting):
        if reopening[row, _NAME] == name:
            return depth, _remove(reopening, row, waiting)
    level, inner = depth, 0
    while level and opened[level, _NAME] != name:
        if opened[level, _TRAITS] & stops:
            return depth, waiting
        inner |= opened[level, _TRAITS]
        level -= 1
    if level == 0:
        return depth, waiting
    traits = opened[level, _TRAITS]
    if name == _FORM or (traits & e.FORMATTING and inner & e.BLOCK):  # What is within it stays open.
        return _remove(opened, level, depth + 1) - 1, waiting
    if traits & (e.TABLE | e.TABLE_PART):  # Formatting ends with its cell.
        return level - 1, waiting if traits & e.TABLE else 0
    for inside in range(depth, level, -1):
        if opened[inside, _TRAITS] & e.FORMATTING:
            alike = 0
            for row in range(waiting):
                alike += reopening[row, _LOOK] == opened[inside, _LOOK]
            if alike < 3:  # As in HTML's rules.
                _copy(opened, inside, reopening, waiting)
                waiting += 1
    return level - 1, waiting


@step
def _reopen(opened: Array, depth: int, reopening: Array, waiting: int) -> int:
    """Put the waiting elements above `depth`, and give what they cost. Their attributes are copied too."""
    cost = 0
    for row in range(waiting):
        _copy(reopening, row, opened, depth + waiting - row)
        cost += 1 + reopening[row, _SIZE] // 256
    return cost


@step
def _is_open(opened: Array, depth: int, name: int) -> bool:
    while depth > 0 and opened[depth, _NAME] != name:
        depth -= 1
    return depth > 0


@step
def _look(page: Array, start: int, end: int) -> int:
    look = int64(0)
    for i in range(start, end):
        look = look * 31 + page[i]
    return look


@step
def _remove(rows: Array, row: int, count: int) -> int:
    for later in range(row + 1, count):
        _copy(rows, later, rows, later - 1)
    return count - 1


@step
def _copy(source: Array, row: int, target: Array, place: int) -> None:
    for column in range(4):
        target[place, column] = source[row, column]
