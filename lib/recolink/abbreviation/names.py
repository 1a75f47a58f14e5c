"""A batch of full names as flat arrays of characters, words, and the parts of words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from recolink.abbreviation.keys import KeyTable, kept_keys, low_bits
from recolink.abbreviation.lexicon import SUFFIXES, key_of, lexicon
from recolink.compiled import Array, kernel
from recolink.text.alphabet import IDEOGRAPH, build_alphabet, code_points, look_up, to_text
from recolink.text.language import CHINESE
from recolink.text.tokens import name_keys

MAX_LENGTH = 48
"""Of a full name, in characters. A choice of its characters is a mask of bits."""
_PAIR_BONUS = 17.0  # About the logarithm of the dictionary's total count, which each further word costs.


def spread(counts: Array) -> tuple[Array, Array]:
    """For groups of these sizes, the group of each member and its place in the group."""
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


def _sizes(starts: Array, end: int) -> Array:
    """From each start to the next, and from the last to `end`."""
    return np.concatenate((starts[1:], (end,))) - starts


class Units:
    """One way to cut the names of a batch: into characters, parts or words."""

    def __init__(self, names: Names, opens: Array) -> None:
        self.start = np.flatnonzero(opens)
        self.length = _sizes(self.start, len(opens))
        self.of_character = opens.cumsum() - 1
        self.first = self.of_character[names.start]
        self.count = _sizes(self.first, len(self.start))
        """The units of each name."""
        self.name, self.index = spread(self.count)
        self.left = self.count[self.name] - self.index - 1
        """The units that follow in the same name."""
        self.offset = self.start - names.start[self.name]
        self.key = names.keys(self.start, low_bits(self.length))
        self.entry = lexicon().words.numbers(self.key)
        self.tag = lexicon().tag[self.entry]
        self.ending = names.folded[self.start + self.length - 1].astype(np.int64)

    def shifted(self, values: Array, by: int) -> Array:
        """For each unit, the value of the one `by` further on in its name, or 0."""
        return _shifted(values.astype(np.int64, copy=False), self.index, self.left, by)


class Names:
    """Each name has from 1 to MAX_LENGTH characters, and no spaces or punctuation."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.length = np.fromiter(map(len, texts), np.int64, len(texts))
        self.start = np.cumsum(self.length) - self.length
        self.folded, self.kinds = look_up(build_alphabet(), code_points("".join(texts)))
        self.observed: dict[str, Array] = {}
        """The values of the predicates that have been asked for."""

    def __len__(self) -> int:
        return len(self.length)

    @cached_property
    def texts(self) -> list[str]:
        """Folded."""
        joined = to_text(self.folded)
        return [joined[at : at + size] for at, size in zip(self.start.tolist(), self.length.tolist(), strict=True)]

    def keys(self, start: Array, mask: Array) -> Array:
        return kept_keys(self.folded, self.kinds, start, mask)

    @cached_property
    def key(self) -> Array:
        return self.keys(self.start, low_bits(self.length))

    @cached_property
    def share(self) -> Array:
        """One of 64 bits, by the hash of each name. No name's own share of the training pairs is evidence for it."""
        return np.uint64(1) << ((self.key >> 8) & 63).astype(np.uint64)

    @cached_property
    def ending(self) -> Array:
        """The key of the last two characters."""
        size = np.minimum(self.length, 2)
        return self.keys(self.start + self.length - size, low_bits(size))

    @cached_property
    def characters(self) -> Units:
        return Units(self, np.ones(len(self.folded), bool))

    @cached_property
    def words(self) -> Units:
        words = CHINESE.words("\n".join(self.texts))
        lengths = np.array([len(word) for word in words if word != "\n"], np.int64)
        opens = np.zeros(len(self.folded), bool)
        opens[np.cumsum(lengths) - lengths] = True
        return Units(self, opens)

    @cached_property
    def parts(self) -> Units:
        """Dictionary words of two characters, and single characters: 高级中学 is one word, but 高级 and 中学."""
        characters, known = self.characters, lexicon()
        pair = known.words.numbers(self.keys(characters.start, low_bits(np.minimum(characters.left + 1, 2))))
        alone = known.log_count[characters.entry]
        gain = known.log_count[pair] + _PAIR_BONUS - alone - np.append(alone[1:], alone[0])
        closes = np.zeros(len(pair), bool)
        closes[(self.words.start + self.words.length - 1)[self.words.entry > 0]] = True
        return Units(self, _pair_up(np.where((pair > 0) & ~closes & (characters.left > 0), gain, np.float32(-1))))

    @cached_property
    def tied(self) -> Array:
        """Whether each character and the next are in one run of letters or digits, which is kept or dropped whole."""
        foreign = self.kinds != IDEOGRAPH
        return foreign & (self.characters.shifted(foreign, 1) != 0)

    def kind_of_suffix(self, end: Array, length: Array) -> Array:
        """The key of the entity type that the longest known suffix of each stretch shows."""
        suffixes, kinds, longest = _suffixes()
        fits = np.minimum(length[:, None], np.arange(longest, 0, -1))
        found = suffixes.numbers(self.keys((end[:, None] - fits).ravel(), low_bits(fits).ravel())).reshape(fits.shape)
        return kinds[found[np.arange(len(end)), (found > 0).argmax(axis=1)]]

    @cached_property
    def entity_type(self) -> Array:
        return self.kind_of_suffix(self.start + self.length, self.length)

    @cached_property
    def word_type(self) -> Array:
        return self.kind_of_suffix(self.words.start + self.words.length, self.words.length)


@cache
def _suffixes() -> tuple[KeyTable, Array, int]:
    kinds = {suffix: kind for kind, listed in SUFFIXES.items() for suffix in listed.split()}
    values = np.array([key_of(kind) for kind in ["other", *kinds.values()]])
    return KeyTable(name_keys(list(kinds))), values, max(map(len, kinds))


@kernel
def _shifted(values: Array, index: Array, left: Array, by: int) -> Array:
    moved = np.zeros(len(values), np.int64)
    for i in range(len(values)):
        if -index[i] <= by <= left[i]:
            moved[i] = values[i + by]
    return moved


@kernel
def _pair_up(gain: Array) -> Array:
    """Where parts start, if joining character i to the next gains `gain[i]`."""
    best = np.zeros(len(gain) + 2)
    for i in range(len(gain) - 1, -1, -1):
        best[i] = max(best[i + 1], best[i + 2] + gain[i])
    opens = np.zeros(len(gain), np.bool_)
    i = 0
    while i < len(gain):
        opens[i] = True
        i += 2 if best[i] > best[i + 1] else 1
    return opens
