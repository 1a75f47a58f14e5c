"""Bytes of UTF-8, character entities, and the first pass, which undoes XML's escapes and drops comments."""

import numpy as np

from recolink.compiled import Array, int64, kernel
from recolink.sources.wikitext.keywords import ENTITY, look_up

TAB, NEWLINE, SPACE, BANG, HASH, AMPERSAND, APOSTROPHE, OPEN_ROUND, CLOSE_ROUND = b"\t\n !#&'()"
HYPHEN, STOP, SLASH, COLON, SEMICOLON, LESS, EQUALS, GREATER, UNDERSCORE = b"-./:;<=>_"
OPEN_SQUARE, CLOSE_SQUARE, OPEN_CURLY, BAR, CLOSE_CURLY = b"[]{|}"

PADDING = 8
"""Line breaks after a page, so that a kernel may look a few bytes ahead without a check."""


def byte_set(members: bytes) -> Array:
    table = np.zeros(256, np.bool_)
    table[list(members)] = True
    return table


IS_DIGIT = byte_set(b"0123456789")
IS_SMALL = byte_set(bytes(range(ord("a"), ord("z") + 1)))
IS_CAPITAL = byte_set(bytes(range(ord("A"), ord("Z") + 1)))
IS_ALPHANUMERIC = IS_DIGIT | IS_SMALL | IS_CAPITAL
_NEEDS_CARE = byte_set(bytes(range(NEWLINE)) + bytes(range(NEWLINE + 1, SPACE)) + b"&-")


@kernel
def read_entity(keywords: Array, source: Array, start: int, end: int) -> tuple[int, int]:
    """The code point of the entity at `start`, and where it ends. A bare ampersand stands for itself."""
    numeric = start + 1 < end and source[start + 1] == HASH
    first = stop = start + 1 + numeric
    while stop < end and stop - first < 10 and IS_ALPHANUMERIC[source[stop]]:
        stop += 1
    if stop == end or source[stop] != SEMICOLON:
        return AMPERSAND, start + 1
    point = 0
    if numeric:
        base = 16 if source[first] | 32 == 120 else 10
        for i in range(first + (base == 16), stop):
            digit = int64(source[i]) - 48 if IS_DIGIT[source[i]] else (int64(source[i]) | 32) - 87
            if digit >= base:
                return AMPERSAND, start + 1
            point = point * base + digit
    else:
        point = look_up(keywords, int64(ENTITY), source, first, stop)
    if point == 0 or point > 0x10FFFF or 0xD800 <= point < 0xE000:
        return AMPERSAND, start + 1
    return (SPACE if point < SPACE and point != NEWLINE else point), stop + 1


@kernel
def write_point(out: Array, size: int, point: int) -> int:
    """Append a code point as UTF-8, and give the new size."""
    if point < 0x80:
        out[size] = point
        return size + 1
    more = 1 if point < 0x800 else 2 if point < 0x10000 else 3
    out[size] = (0xFF80 >> more) & 0xFF | point >> 6 * more
    for i in range(1, more + 1):
        out[size + i] = 0x80 | (point >> 6 * (more - i)) & 0x3F
    return size + more + 1


@kernel
def unescape(keywords: Array, xml: Array, start: int, end: int, out: Array) -> int:
    """Copy a page to `out`, without comments or control characters, and give its size."""
    size = 0
    comment = -1
    i = start
    while i < end:
        byte = xml[i]
        if not _NEEDS_CARE[byte]:
            out[size] = byte
            size += 1
            i += 1
        elif byte == AMPERSAND:
            point, i = read_entity(keywords, xml, i, end)
            size = write_point(out, size, point)
            closes = point == GREATER and comment >= 0 and size >= comment + 7
            if closes and out[size - 2] == HYPHEN and out[size - 3] == HYPHEN:
                size, comment = comment, -1
                if size and out[size - 1] == NEWLINE and i < end and xml[i] == NEWLINE:
                    i += 1  # A comment on a line of its own does not end the paragraph.
        else:
            if byte in (HYPHEN, TAB):
                out[size] = HYPHEN if byte == HYPHEN else SPACE
                size += 1
                opens = byte == HYPHEN and comment < 0 and size >= 4 and out[size - 2] == HYPHEN
                if opens and out[size - 3] == BANG and out[size - 4] == LESS:
                    comment = size - 4
            i += 1
    if comment >= 0:
        size = comment
    for i in range(PADDING):
        out[size + i] = NEWLINE
    return size
