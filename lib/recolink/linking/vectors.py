"""Whether the words of a candidate's title go with the words around the mention.

Word lists know only the links to one entity. Vectors are shared by all titles, so a club with one link still gains
from "on loan at", through the F.C. in its title.
"""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.inner_loops import prefetch
from recolink.linking.names import Names
from recolink.linking.neighbours import CUES, read_cues
from recolink.linking.vocabulary import COMMON, NEAR
from recolink.release.knowledge_base import Lists, Vectors
from recolink.text.tokens import ALL_CAPITALS, CAPITAL, NUMBER, Tokens

_SIDE, _PAIRS, _NEAR, _FAR = 4, 4, 16, 20
_FIRST_CUE = 2 * _SIDE
_FIRST_NEAR = _FIRST_CUE + CUES + _PAIRS
_FIRST_FAR = _FIRST_NEAR + _NEAR
_TOO_RARE = 120
"""Words this rare have no vector to speak of."""
_REACH = 400
"""Tokens on each side of a mention that the far words are spread over."""
SPAN_SIGNS, TITLE_SIGNS = _FIRST_FAR + _FAR, 8
"""A sign is the hash of a word in a role, or -1. Its low bits choose its vector."""
VIEWS = np.array([(_FIRST_CUE, _FIRST_NEAR + 4), (0, _FIRST_FAR), (_FIRST_NEAR, SPAN_SIGNS)])
"""The signs of a span that each of `Column` reads. Each has vectors of its own, so that it must predict alone."""
DIMENSIONS = 32
UNIT = 32
"""A vector is stored as bytes, with this for 1."""
_WIDTH = len(VIEWS) * DIMENSIONS


class Column(IntEnum):
    title_fits_neighbours = 0
    title_fits_sentence = 1
    title_fits_passage = 2


# The roles that one word can have. A gap after a number is for the variants of that role.
_CUE, _PAIR, _BEFORE, _TELLING = map(int64, (0, 1, 5, 7))
_LAST_WORD, _FIRST_WORD, _LENGTH, _ANY_WORD = map(int64, (0, 2, 3, 4))


@step
def _sign(word: int, role: int) -> int:
    return (int64(word) * 2654435761 + role * 97531) >> 5 & 0x7FFFFFFF


@kernel
def span_signs(tokens: Tokens, rarity: Array, spans: Names) -> Array:
    word, shape = tokens.word, tokens.shape
    signs, cues = np.full((len(spans.key), SPAN_SIGNS), -1, np.int32), np.zeros(CUES, np.int32)
    for i in range(len(signs)):
        low, high = tokens.text_tokens[spans.text[i]], tokens.text_tokens[spans.text[i] + 1]
        first, end, out = spans.first_token[i], spans.end_token[i], signs[i]
        read_cues(word, shape, low, first, end, high, cues)
        for cue in range(CUES):
            out[_FIRST_CUE + cue] = _sign(int64(cues[cue]), _CUE)
        look = int64(shape[first] & (CAPITAL | ALL_CAPITALS | NUMBER)) * 8 + min(end - first, 4) if first < end else 0
        pairs = (31 * cues[0] + cues[2], 31 * cues[1] + cues[3], 31 * cues[0] + cues[1], look)
        for place in range(_PAIRS):
            out[_FIRST_CUE + CUES + place] = _sign(pairs[place], _PAIR + place)
        count = 0
        for turn in range(2 * NEAR):
            token = end + turn // 2 if turn & 1 else first - 1 - turn // 2
            if low <= token < high:
                if turn < 2 * _SIDE:
                    out[turn] = _sign(int64(word[token]), _BEFORE + (turn & 1))
                if rarity[word[token]] > COMMON and count < _NEAR:
                    out[_FIRST_NEAR + count] = _sign(int64(word[token]), _TELLING)
                    count += 1
        low, high = max(low, first - _REACH), min(high, end + _REACH)
        for part in range(_FAR):  # The word of each part that says most.
            best = COMMON
            for token in range(low + (high - low) * part // _FAR, low + (high - low) * (part + 1) // _FAR):
                if best < rarity[word[token]] < _TOO_RARE and not first <= token < end:
                    best, out[_FIRST_FAR + part] = rarity[word[token]], _sign(int64(word[token]), _TELLING)
    return signs


@kernel
def title_signs(titles: Lists, rows: Array) -> Array:
    """`titles.size` is the number of words before the qualifier."""
    signs = np.full((len(rows), TITLE_SIGNS), -1, np.int32)
    for i in range(len(rows)):
        first, end = int64(titles.offsets[rows[i]]), int64(titles.offsets[rows[i] + 1])
        if first < end:
            qualified = int64(end - first > titles.size[rows[i]])
            signs[i, 0] = _sign(int64(titles.values[end - 1]), _LAST_WORD + qualified)
            signs[i, 1] = _sign(int64(titles.values[first]), _FIRST_WORD)
            signs[i, 2] = _sign(2 * min(end - first, 5) + qualified, _LENGTH)
            for place in range(min(end - first, TITLE_SIGNS - 3)):
                signs[i, 3 + place] = _sign(int64(titles.values[end - 1 - place]), _ANY_WORD)
    return signs


@kernel
def vector_features(vectors: Vectors, spans: Array, offsets: Array, titles: Array) -> Array:
    """From the signs of each mention and of each candidate. A column is about log P(title | words) / P(title)."""
    out = np.zeros((len(titles), len(VIEWS)), np.float32)
    span, title = np.zeros(_WIDTH, np.float32), np.zeros(_WIDTH, np.float32)
    for i in range(len(spans)):
        _fetch(vectors.span, spans[min(i + 1, len(spans) - 1)])
        for view in range(len(VIEWS)):
            column = view * DIMENSIONS
            _add_up(vectors.span, spans[i, VIEWS[view, 0] : VIEWS[view, 1]], column, span[column : column + DIMENSIONS])
        for at in range(offsets[i], offsets[i + 1]):
            _fetch(vectors.title, titles[min(at + 2, len(titles) - 1)])
            _add_up(vectors.title, titles[at], int64(0), title)
            for view in range(len(VIEWS)):
                fit = np.float32(0)
                for dimension in range(view * DIMENSIONS, (view + 1) * DIMENSIONS):
                    fit += span[dimension] * title[dimension]
                out[at, view] = fit
    return out


@step
def _place(table: Array, sign: int) -> int:
    return (sign & (len(table) // _WIDTH - 1)) * _WIDTH


@step
def _fetch(table: Array, signs: Array) -> None:
    for sign in signs:
        prefetch(table, _place(table, sign))
        prefetch(table, _place(table, sign) + _WIDTH - 1)


@step
def _add_up(table: Array, signs: Array, column: int, total: Array) -> None:
    """The sum of the signs' vectors from this column on, over the root of their number."""
    total[:] = 0
    count = 0
    for sign in signs:
        if sign >= 0:
            count += 1
            vector = table[_place(table, sign) + column :]
            for dimension in range(len(total)):
                total[dimension] += vector[dimension]
    scale = np.float32(1 / UNIT / np.sqrt(max(count, 1)))
    for dimension in range(len(total)):
        total[dimension] *= scale
