"""A batch of texts as flat arrays of characters and tokens, and the hashes that stand for words and names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.text import alphabet as classes
from recolink.text.alphabet import build_alphabet, code_points, look_up, to_text
from recolink.text.language import Language

# A token's shape.
CAPITAL = 1
ALL_CAPITALS = 2  # Of two letters or more.
NUMBER = 4
CASELESS = 8
SENTENCE_START = 16
LINE_START = 32
AFTER_BREAK = 64  # A comma, bracket or quote stands before it.
AFTER_JOINER = 128  # A hyphen or apostrophe ties it to the token before.

LETTER_S, AMPERSAND, _FULL_STOP = map(ord, "s&.")

_WORD_BITS = 22
VOCABULARY = 1 << _WORD_BITS
"""Words are hashed, so their tables do not grow with the dump."""
KEY_TO_WORD = 63 - _WORD_BITS
"""A word's hash is its key, shifted by this."""

HASH_START = np.uint64(0xCBF29CE484222325)
_HASH_PRIME = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Offsets count from the start of the batch, in which a line break follows each text."""

    points: Array
    folded: Array
    classes: Array
    text_start: Array
    """The first character of each text, and the end."""
    text_tokens: Array
    """The first token of each text, and the end."""
    start: Array
    end: Array
    word: Array
    """A hash of the folded token without a plural s, below VOCABULARY."""
    shape: Array


def tokenize(texts: Sequence[str], language: Language, alphabet: Array | None = None) -> Tokens:
    points = code_points("\n".join([*texts, ""]))
    folded, kinds = look_up(build_alphabet() if alphabet is None else alphabet, points)
    text_start = np.zeros(len(texts) + 1, np.int64)
    np.cumsum([len(text) + 1 for text in texts], out=text_start[1:])
    cuts = np.zeros(0 if language.spaced else len(points) + 1, np.bool_)
    if not language.spaced:
        # A guess may glue an unknown name to the word before it, and then no token would start the name.
        ideographs = to_text(np.where(kinds == classes.IDEOGRAPH, folded, np.uint32(ord(" "))))
        words = language.words(ideographs, guess=False)
        cuts[np.fromiter(map(len, words), np.int64, len(words)).cumsum()] = True
    start, end, word, shape = _split(folded, kinds, cuts)
    return Tokens(points, folded, kinds, text_start, np.searchsorted(start, text_start), start, end, word, shape)


def name_keys(names: Sequence[str], alphabet: Array | None = None) -> Array:
    """The dictionary key of each name. Spellings that differ in case, accents, spaces or punctuation share one."""
    folded, kinds = look_up(build_alphabet() if alphabet is None else alphabet, code_points("".join(names)))
    return _keys_between(folded, kinds, np.cumsum([0, *map(len, names)]))


def word_hashes(words: Sequence[str]) -> Array:
    """Of words that are already folded, which spares building the alphabet."""
    folded = code_points(" ".join(words)).copy()
    kinds = np.where(folded == ord(" "), np.uint8(classes.SPACE), np.uint8(classes.LOWER))
    return _split(folded, kinds, np.zeros(0, np.bool_))[2]


@step
def word_hash(folded: Array, kinds: Array, start: int, end: int) -> int:
    return span_key(folded, kinds, start, end) >> KEY_TO_WORD


@step
def mix(state: np.uint64, value: int) -> np.uint64:
    state = (state ^ np.uint64(value)) * _HASH_PRIME
    return state ^ (state >> np.uint64(29))


@step
def extend_hash(state: np.uint64, folded: Array, kinds: Array, start: int, end: int) -> np.uint64:
    for i in range(start, end):
        if kinds[i] >= classes.SYMBOL:
            state = mix(state, folded[i])
    return state


@step
def finish_hash(state: np.uint64) -> int:
    """A key from 1 to 2**63 - 1, or 0 for nothing at all."""
    if state == HASH_START:
        return int64(0)
    state = (state ^ (state >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int64((state ^ (state >> np.uint64(32))) >> np.uint64(1)) | 1


@step
def span_key(folded: Array, kinds: Array, start: int, end: int) -> int:
    return finish_hash(extend_hash(HASH_START, folded, kinds, start, end))


@step
def spelling_key(tokens: Tokens, start: int, end: int) -> int:
    """16 bits that tell the spellings of one key apart. As in a title, the case of the first letter is free."""
    state = mix(HASH_START, tokens.folded[start]) if start < end else HASH_START
    for i in range(start + 1, min(end, start + 256)):
        if tokens.classes[i] > classes.NEWLINE:
            state = mix(state, tokens.points[i])
    return finish_hash(state) >> 47


@kernel
def _keys_between(folded: Array, kinds: Array, bounds: Array) -> Array:
    keys = np.empty(len(bounds) - 1, np.int64)
    for i in range(len(keys)):
        keys[i] = span_key(folded, kinds, bounds[i], bounds[i + 1])
    return keys


@kernel
def _split(folded: Array, kinds: Array, cuts: Array) -> tuple[Array, Array, Array, Array]:
    size = len(kinds)
    start, end = np.empty(size, np.int32), np.empty(size, np.int32)
    word, shape = np.empty(size, np.int32), np.empty(size, np.uint8)
    count = i = 0
    gap = SENTENCE_START | LINE_START
    while i < size:
        kind = kinds[i]
        if kind < classes.SYMBOL:
            if kind == classes.NEWLINE:  # Nothing carries over, as the line before may be another text.
                gap = SENTENCE_START | LINE_START
            elif kind == classes.PUNCTUATION:
                gap |= AFTER_BREAK
            elif kind == classes.JOINER:
                tied = count > 0 and end[count - 1] == i and i + 1 < size and kinds[i + 1] >= classes.SYMBOL
                gap |= AFTER_JOINER if tied else AFTER_BREAK
            elif kind == classes.STOP and not (
                count and folded[i] == _FULL_STOP and _is_initial(start, end, shape, count - 1)
            ):
                gap |= SENTENCE_START
            i += 1
            continue
        first = i
        capitals = 1 if kind == classes.UPPER else 0
        smalls = 1 if kind == classes.LOWER else 0
        i += 1
        if kind == classes.IDEOGRAPH:
            while i < size and kinds[i] == classes.IDEOGRAPH and len(cuts) and not cuts[i]:
                i += 1
        elif kind != classes.SYMBOL:
            while i < size and (classes.DIGIT <= kinds[i] <= classes.UPPER or kinds[i] == classes.MARK):
                capitals += kinds[i] == classes.UPPER
                smalls += kinds[i] == classes.LOWER
                i += 1
        if capitals:
            gap |= CAPITAL | (ALL_CAPITALS if capitals > 1 and not smalls else 0)
        if kind == classes.DIGIT:
            gap |= NUMBER
        elif kind == classes.IDEOGRAPH:
            gap |= CASELESS
        plural = i - first > 3 and folded[i - 1] == LETTER_S and folded[i - 2] != LETTER_S
        start[count], end[count], shape[count] = first, i, gap
        word[count] = word_hash(folded, kinds, first, i - plural)
        count += 1
        gap = 0
    return start[:count].copy(), end[:count].copy(), word[:count].copy(), shape[:count].copy()


@step
def _is_initial(start: Array, end: Array, shape: Array, token: int) -> bool:
    """A full stop after J, St or Mr does not end the sentence."""
    return end[token] - start[token] <= 2 and shape[token] & (CAPITAL | ALL_CAPITALS) == CAPITAL
