"""In how many texts of a corpus each short run of words occurs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recolink.abbreviation.choices import Choices
from recolink.abbreviation.keys import KeyTable, combine, kept_keys, low_bits
from recolink.compiled import Array
from recolink.text.language import CHINESE
from recolink.text.tokens import tokenize

_MOST_WORDS, _MOST_CHARACTERS = 4, 12


def phrase_keys(texts: Sequence[str]) -> Array:
    """The key of each run of words that could be a name, once for each text that has it."""
    tokens = tokenize(texts, CHINESE)
    start, end = tokens.start.astype(np.int64), tokens.end.astype(np.int64)
    gaps = np.cumsum(start != np.roll(end, 1))
    text = np.searchsorted(tokens.text_start, start, side="right")
    keys, owners = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for more in range(min(_MOST_WORDS, len(start))):
        first = slice(len(start) - more)
        size = end[more:] - start[first]
        fits = (gaps[more:] == gaps[first]) & (size >= 2) & (size <= _MOST_CHARACTERS)
        keys.append(kept_keys(tokens.folded, tokens.classes, start[first][fits], low_bits(size[fits])))
        owners.append(text[first][fits])
    found = np.concatenate(keys)
    return found[np.unique(combine(found, np.concatenate(owners)), return_index=True)[1]]


@dataclass
class Usage:
    phrases: KeyTable
    counts: Array

    @classmethod
    def of(cls, keys: Sequence[int] | Array = (), counts: Sequence[int] | Array = ()) -> Usage:
        """By default, of no corpus."""
        return cls(KeyTable(np.array(keys, np.int64)), np.concatenate([[0], counts]).astype(np.float32))

    def features(self, choices: Choices) -> dict[str, Array]:
        full_name = choices.names.key[choices.name]
        short, full = (self.counts[self.phrases.numbers(keys)] for keys in (choices.key, full_name))
        return {
            "in_corpus": short,
            "in_corpus_below_best": choices.below_best(np.log1p(short)),
            "in_corpus_over_full_name": np.log1p(short) - np.log1p(full),
        }
