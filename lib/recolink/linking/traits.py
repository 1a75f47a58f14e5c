"""What a candidate is like, whatever the text: how its title is written, and how varied its links are."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel
from recolink.linking.inner_loops import fetch_ahead
from recolink.linking.names import Names
from recolink.release.knowledge_base import MOST_COUNT, Lists
from recolink.text.tokens import LETTER_S, Tokens

_SPACE, _BRACKET, _COMMA, _STOP, _ZERO, _SMALL_A = map(ord, " (,.0a")
_ASCII = 128


class Column(IntEnum):
    title_length = 0
    title_spaces = 1
    """Before the qualifier, less those of the mention. They tell Air strike from Airstrike."""
    title_has_comma = 2
    title_has_stop = 3
    title_has_accent = 4
    title_opens_with_number = 5
    title_small_words = 6
    title_ends_small = 7
    title_is_plural = 8
    qualifier_is_name = 9
    name_has_accent = 10
    name_is_plural = 11


_COLUMNS = len(Column)


@kernel
def style_features(tokens: Tokens, mentions: Names, offsets: Array, rows: Array, titles: Lists) -> Array:
    """`titles` has their UTF-8 bytes. Small words mark the title of a concept, and a comma that of a place."""
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    for i in range(len(offsets) - 1):
        spaces, accent, plural = 0, False, False
        for point in tokens.points[mentions.start[i] : mentions.end[i]]:
            spaces, accent, plural = spaces + (point == _SPACE), accent or point >= _ASCII, point == LETTER_S
        for at in range(offsets[i], offsets[i + 1]):
            title, style = titles.values[titles.offsets[rows[at]] : titles.offsets[rows[at] + 1]], out[at]
            style[Column.name_has_accent], style[Column.name_is_plural] = accent, plural
            style[Column.title_length], style[Column.qualifier_is_name] = len(title), -1
            words, small = 1, 0
            for place in range(len(title)):
                letter = title[place]
                if letter == _SPACE and place + 2 < len(title):
                    if title[place + 1] == _BRACKET:
                        style[Column.qualifier_is_name] = title[place + 2] < _SMALL_A
                        break
                    style[Column.title_ends_small] = _SMALL_A <= title[place + 1] < _ASCII
                    small += _SMALL_A <= title[place + 1] < _ASCII
                words += letter == _SPACE
                style[Column.title_has_comma] += letter == _COMMA
                style[Column.title_has_stop] += letter == _STOP
                style[Column.title_has_accent] = max(style[Column.title_has_accent], letter >= _ASCII)
                style[Column.title_opens_with_number] += place == 0 and _ZERO <= letter < _ZERO + 10
                style[Column.title_is_plural] = letter == LETTER_S
            style[Column.title_spaces], style[Column.title_small_words] = words - 1 - spaces, small / words
    return out


@kernel
def sameness(lists: Lists, rows: Array) -> Array:
    """About the chance that two words of a list are the same. Twenty links from one series of pages say little."""
    out = np.empty((len(rows), 1), np.float32)
    for at in range(len(rows)):
        fetch_ahead(lists, rows, at)
        entries, pairs = lists.values[lists.offsets[rows[at]] : lists.offsets[rows[at] + 1]], 0
        for entry in range(len(entries)):  # By index, which Numba vectorises.
            pairs += (entries[entry] & MOST_COUNT) * ((entries[entry] & MOST_COUNT) - 1)
        out[at, 0] = pairs / (int64(lists.size[rows[at]]) + 5) ** 2
    return out
