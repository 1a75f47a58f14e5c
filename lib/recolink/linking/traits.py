"""What a candidate is like, whatever the text: how its title is written, and how varied its links are."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel
from recolink.linking.inner_loops import fetch_ahead
from recolink.linking.names import Names
from recolink.linking.title_match import TitleText
from recolink.release.knowledge_base import MOST_COUNT, Lists
from recolink.text.alphabet import DIGIT, LOWER, SYMBOL
from recolink.text.tokens import LETTER_S, Tokens

_SPACE, _COMMA, _STOP = map(ord, " ,.")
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
def style_features(tokens: Tokens, mentions: Names, offsets: Array, titles: TitleText) -> Array:
    """Small words mark the title of a concept, and a comma that of a place."""
    out = np.zeros((len(titles.bare_end), _COLUMNS), np.float32)
    for i in range(len(offsets) - 1):
        spaces, accent, plural = 0, False, False
        for point in tokens.points[mentions.start[i] : mentions.end[i]]:
            spaces, accent, plural = spaces + (point == _SPACE), accent or point >= _ASCII, point == LETTER_S
        for at in range(offsets[i], offsets[i + 1]):
            first, bare_end, end, style = titles.start[at], titles.bare_end[at], titles.start[at + 1], out[at]
            style[Column.name_has_accent], style[Column.name_is_plural] = accent, plural
            style[Column.title_length], style[Column.qualifier_is_name] = end - first, -1
            for place in range(bare_end, end):
                if titles.classes[place] >= SYMBOL:
                    style[Column.qualifier_is_name] = titles.classes[place] != LOWER
                    break
            words, small = 1, 0
            for place in range(first, bare_end):
                letter = titles.points[place]
                if letter == _SPACE and place + 1 < bare_end:
                    style[Column.title_ends_small] = titles.classes[place + 1] == LOWER
                    words, small = words + 1, small + (titles.classes[place + 1] == LOWER)
                style[Column.title_has_comma] += letter == _COMMA
                style[Column.title_has_stop] += letter == _STOP
                style[Column.title_has_accent] = max(style[Column.title_has_accent], letter >= _ASCII)
                style[Column.title_opens_with_number] += place == first and titles.classes[place] == DIGIT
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
