"""What a span looks like as a name, whichever entity it stands for."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.names import Names, continues_name
from recolink.release.arrays import find_row
from recolink.release.knowledge_base import Dictionary, Words
from recolink.text.names import CALENDAR, NAME_ENDING, letter_case
from recolink.text.tokens import (
    AFTER_BREAK,
    AFTER_JOINER,
    ALL_CAPITALS,
    CAPITAL,
    CASELESS,
    LINE_START,
    NUMBER,
    SENTENCE_START,
    Tokens,
    span_key,
    word_hash,
)


class Column(IntEnum):
    link_probability = 0
    pages_with_name = 1
    name_weight = 2
    name_words = 3
    name_length = 4
    letter_case = 5
    least_capital_share = 6
    most_capital_share = 7
    name_rarity = 8
    place_in_line = 9
    capitalised_before = 10
    """How often that word has a capital, if it runs into the name; else -1."""
    capitalised_after = 11
    hyphenated = 12
    capitals_around = 13
    is_date = 14
    text_tokens = 15
    tokens_before = 16
    is_personal = 17


_COLUMNS = len(Column)
PROPER = 225
"""A word with a `capital_share` above this is a name, and no common word."""


@kernel
def name_features(tokens: Tokens, words: Words, dictionary: Dictionary, roles: Array, names: Names) -> Array:
    word, shape = tokens.word, tokens.shape
    out = np.zeros((len(names.row), _COLUMNS), np.float32)
    for i in range(len(names.row)):
        row, first, end = names.row[i], names.first_token[i], names.end_token[i]
        low, high = tokens.text_tokens[names.text[i]], tokens.text_tokens[names.text[i] + 1]
        out[i, Column.text_tokens], out[i, Column.tokens_before] = high - low, first - low
        if row >= 0:
            out[i, Column.link_probability] = link_probability(dictionary, row)
            out[i, Column.pages_with_name], out[i, Column.name_weight] = dictionary.pages[row], dictionary.total[row]
        if first == end:
            continue
        least, most, rarity, date = 1.0, 0.0, 0, True
        for token in range(first, min(end, first + 16)):
            share = words.capital_share[word[token]] / 255
            least, most = min(least, share if shape[token] & CAPITAL or end - first == 1 else 1.0), max(most, share)
            rarity = max(rarity, words.rarity[word[token]])
            date &= roles[word[token]] & CALENDAR != 0 or shape[token] & (NUMBER | CAPITAL) == NUMBER
        out[i, Column.least_capital_share], out[i, Column.most_capital_share] = least, most
        out[i, Column.name_rarity], out[i, Column.is_date] = rarity, date
        out[i, Column.name_words], out[i, Column.name_length] = end - first, names.end[i] - names.start[i]
        out[i, Column.letter_case] = letter_case(shape, first, min(end, first + 16))
        out[i, Column.place_in_line] = 2 if shape[first] & LINE_START else 1 if shape[first] & SENTENCE_START else 0
        before, after = continues_name(shape, first - 1, first), continues_name(shape, end - 1, end)
        out[i, Column.capitalised_before] = words.capital_share[word[first - 1]] / 255 if before else -1
        out[i, Column.capitalised_after] = words.capital_share[word[end]] / 255 if after else -1
        if shape[end - 1] & CASELESS and _ends_further_on(tokens, roles, end, high):
            out[i, Column.capitalised_after] = 1
        tied_after = end < high and shape[end] & AFTER_JOINER != 0 and tokens.end[end] - tokens.start[end] > 1
        out[i, Column.hyphenated] = 2 * (shape[first] & AFTER_JOINER != 0) + tied_after
        capitals = around = 0
        for distance in range(1, 5):
            for token in (first - distance, end - 1 + distance):
                if low <= token < high:
                    around += 1
                    capitals += shape[token] & CAPITAL != 0
        out[i, Column.capitals_around] = capitals / max(around, 1)
        out[i, Column.is_personal] = _is_personal(tokens, words, dictionary, int64(first), int64(end))
    return out


@step
def link_probability(dictionary: Dictionary, row: int) -> float:
    return (dictionary.linked_pages[row] + 0.3) / (dictionary.pages[row] + 1)


@step
def _is_personal(tokens: Tokens, words: Words, dictionary: Dictionary, first: int, end: int) -> bool:
    """Whether it has the shape of Betty Ford. A given name is proper and, unlike Texas, seldom linked."""
    if not 2 <= end - first <= 4 or words.capital_share[tokens.word[first]] <= PROPER:
        return False
    for token in range(first, end):
        if tokens.shape[token] & (CAPITAL | ALL_CAPITALS | NUMBER) != CAPITAL:
            return False
    row = find_row(dictionary.key, span_key(tokens.folded, tokens.classes, tokens.start[first], tokens.end[first]))
    return row < 0 or dictionary.total[row] == 0 or link_probability(dictionary, row) < 0.045


@step
def _ends_further_on(tokens: Tokens, roles: Array, end: int, high: int) -> bool:
    """Whether one of the next two words closes a longer name, as 大学 does after 成都 in 成都理工大学."""
    for token in range(end, min(end + 2, high)):
        start, stop = int64(tokens.start[token]), int64(tokens.end[token])
        if tokens.shape[token] & (CASELESS | AFTER_BREAK | SENTENCE_START) != CASELESS:
            break
        for first in range(max(start, stop - 2), stop):
            if roles[word_hash(tokens.folded, tokens.classes, first, stop)] & NAME_ENDING:
                return True
        if stop - start == 1:  # 的, 在 and 和 part two names.
            break
    return False
