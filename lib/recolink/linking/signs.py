"""What chooses a vector. A sign is the hash of a word in a role, or -1 for none."""

from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.names import Names
from recolink.linking.neighbours import CUES, read_cues
from recolink.linking.title_match import TitleText
from recolink.linking.vocabulary import COMMON, NEAR
from recolink.release.knowledge_base import Lists
from recolink.text.tokens import ALL_CAPITALS, CAPITAL, HASH_START, NUMBER, Tokens, finish_hash, mix

_SIDE, _PAIRS, _NEAR, _FAR = 4, 4, 16, 20
FIRST_CUE = 2 * _SIDE
FIRST_NEAR = FIRST_CUE + CUES + _PAIRS
FIRST_FAR = FIRST_NEAR + _NEAR
SPAN_SIGNS, TITLE_SIGNS = FIRST_FAR + _FAR, 8
WORDING_SIGNS, CHOICE_SIGNS = 3, 8
"""The first signs of a choice say how the name differs from the title, and the rest which title it is."""
_TOO_RARE, _TOO_RARE_IN_PASSAGE = 120, 150
"""Words this rare have no vector to speak of."""
_REACH = 400
"""Tokens on each side of a mention that the far words are spread over."""
_PASSAGE_TOKENS, _SIEVE = 500, 1 << 14
_STEM_LETTERS, _COMMA = 3, ord(",")

# The roles that one word can have. A gap after a number is for the variants of that role.
_CUE, _PAIR, _BEFORE, _TELLING = map(int64, (0, 1, 5, 7))
_LAST_WORD, _FIRST_WORD, _LENGTH, _ANY_WORD = map(int64, (0, 2, 3, 4))
_IN_PASSAGE, _UNPIPED, _KIND, _CHANGE, _TITLE, _NAMED_TITLE = map(int64, range(8, 14))
_SAME, _WITH_ENDING, _START_OF_TITLE, _END_OF_TITLE, _SAME_STEM, _UNRELATED = range(6)


@step
def _sign(word: int, role: int) -> int:
    return (int64(word) * 2654435761 + role * 97531) >> 5 & 0x7FFFFFFF


@kernel
def span_signs(tokens: Tokens, rarity: Array, spans: Names) -> Array:
    word, shape = tokens.word, tokens.shape
    signs, cues = np.full((len(spans.key), SPAN_SIGNS), -1, np.int32), np.zeros(CUES, np.int32)
    telling = np.empty(len(word), np.uint8)
    for token in range(len(word)):
        telling[token] = rarity[word[token]] * (COMMON < rarity[word[token]] < _TOO_RARE)
    for i in range(len(signs)):
        low, high = tokens.text_tokens[spans.text[i]], tokens.text_tokens[spans.text[i] + 1]
        first, end, out = spans.first_token[i], spans.end_token[i], signs[i]
        read_cues(word, shape, low, first, end, high, cues)
        for cue in range(CUES):
            out[FIRST_CUE + cue] = _sign(int64(cues[cue]), _CUE)
        look = int64(shape[first] & (CAPITAL | ALL_CAPITALS | NUMBER)) * 8 + min(end - first, 4) if first < end else 0
        pairs = (31 * cues[0] + cues[2], 31 * cues[1] + cues[3], 31 * cues[0] + cues[1], look)
        for place in range(_PAIRS):
            out[FIRST_CUE + CUES + place] = _sign(pairs[place], _PAIR + place)
        count = 0
        for turn in range(2 * NEAR):
            token = end + turn // 2 if turn & 1 else first - 1 - turn // 2
            if low <= token < high:
                if turn < 2 * _SIDE:
                    out[turn] = _sign(int64(word[token]), _BEFORE + (turn & 1))
                if rarity[word[token]] > COMMON and count < _NEAR:
                    out[FIRST_NEAR + count] = _sign(int64(word[token]), _TELLING)
                    count += 1
        low, high = max(low, first - _REACH), min(high, end + _REACH)
        for part in range(_FAR):  # The word of each part that says most.
            best = int64(0)
            for token in range(low + (high - low) * part // _FAR, low + (high - low) * (part + 1) // _FAR):
                said = int64(telling[np.uint64(token)]) * ((token < first) | (token >= end))
                best = max(best, (said << 32) - token)  # A maximum needs no branch. The first of equals wins.
            if best:
                out[FIRST_FAR + part] = _sign(int64(word[-best & 0xFFFFFFFF]), _TELLING)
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


class Passages(NamedTuple):
    """Texts in equal parts, each as the signs of all its distinct words. The small words tell how it is written."""

    first_token: Array
    first_sign: Array
    """Of each, and the end."""
    signs: Array

    @classmethod
    def of(cls, tokens: Tokens, rarity: Array) -> "Passages":
        return cls(*_cut_passages(tokens, rarity))

    def around(self, spans: Names) -> Array:
        return np.searchsorted(self.first_token, spans.first_token, side="right") - 1


@kernel
def _cut_passages(tokens: Tokens, rarity: Array) -> tuple[Array, Array, Array]:
    most = len(tokens.word) // _PASSAGE_TOKENS + len(tokens.text_tokens)
    first_token, first_sign = np.zeros(most, np.int64), np.zeros(most, np.int64)
    signs, last_seen_in = np.empty(len(tokens.word), np.int32), np.full(_SIEVE, -1, np.int32)
    passage = count = 0
    for text in range(len(tokens.text_tokens) - 1):
        low, length = int64(tokens.text_tokens[text]), int64(tokens.text_tokens[text + 1] - tokens.text_tokens[text])
        parts = length // _PASSAGE_TOKENS + 1
        for part in range(parts):
            first_token[passage] = low + length * part // parts
            for word in tokens.word[first_token[passage] : low + length * (part + 1) // parts]:
                if last_seen_in[word & (_SIEVE - 1)] != passage and rarity[word] < _TOO_RARE_IN_PASSAGE:
                    last_seen_in[word & (_SIEVE - 1)], signs[count] = passage, _sign(int64(word), _IN_PASSAGE)
                    count += 1
            passage += 1
            first_sign[passage] = count
    return first_token[:passage], first_sign[: passage + 1], signs[:count]


@kernel
def choice_signs(tokens: Tokens, mentions: Names, offsets: Array, titles: TitleText, words: Array) -> Array:
    """Of linking each mention to each of its candidates, whose `title_signs` are `words`."""
    signs = np.empty((len(words), CHOICE_SIGNS), np.int32)
    for i in range(len(offsets) - 1):
        name = tokens.points[mentions.start[i] : mentions.end[i]]
        folded_name = tokens.folded[mentions.start[i] : mentions.end[i]]
        for at in range(offsets[i], offsets[i + 1]):
            first, end, out = titles.start[at], titles.start[at + 1], signs[at]
            title = titles.points[first:end]
            kind, change = _wording(name, folded_name, title, titles.folded[first:end])
            has_comma, whole = False, _extend(HASH_START, title)
            for letter in title:
                has_comma |= letter == _COMMA
            out[0] = _sign(int64(kind <= _WITH_ENDING), _UNPIPED)
            out[1] = _sign(4 * kind + 2 * has_comma + (titles.bare_end[at] < end), _KIND)
            out[2] = _sign(change, _CHANGE)
            out[3] = _sign(finish_hash(whole), _TITLE)
            out[4] = _sign(finish_hash(whole) ^ mentions.key[i], _NAMED_TITLE)
            out[5], out[6], out[7] = words[at, 0], words[at, 1], words[at, 3 + (words[at, 4] >= 0)]
    return signs


@step
def _wording(name: Array, folded_name: Array, title: Array, folded_title: Array) -> tuple[int, int]:
    """How a name stands to a title, and a hash of the letters that it swaps: ist and y, in biologist for Biology."""
    shorter, head, tail = min(len(name), len(title)), 0, 0
    while head < shorter and (name[head] == title[head] or (head == 0 and folded_name[0] == folded_title[0])):
        head += 1
    while tail < shorter and folded_name[len(name) - 1 - tail] == folded_title[len(title) - 1 - tail]:
        tail += 1
    if head == shorter:
        kind = _SAME if len(name) == len(title) else _WITH_ENDING if head == len(title) else _START_OF_TITLE
    else:
        kind = _END_OF_TITLE if tail == len(name) else _SAME_STEM if head >= _STEM_LETTERS else _UNRELATED
    if head >= min(shorter, _STEM_LETTERS):
        return kind, finish_hash(_extend(mix(_extend(HASH_START, name[head:]), 0), title[head:]))
    if tail >= min(shorter, _STEM_LETTERS):
        dropped = _extend(HASH_START, folded_name[: len(name) - tail])
        return kind, finish_hash(_extend(mix(dropped, 1), title[: len(title) - tail]))
    return kind, 0


@step
def _extend(state: np.uint64, letters: Array) -> np.uint64:
    for letter in letters:
        state = mix(state, letter)
    return state
