"""Whether the words right beside a mention are those that stand beside the candidate's links."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, kernel, step
from recolink.linking.candidates import Column as Found
from recolink.linking.inner_loops import fetch_ahead
from recolink.linking.names import Names
from recolink.release.knowledge_base import COUNT_BITS, MOST_COUNT, Lists
from recolink.text.tokens import AFTER_BREAK, CAPITAL, LINE_START, NUMBER, SENTENCE_START, VOCABULARY, Tokens

CUES = 6
USAGE_CUES = 4
"""The first cues are also counted for each name of an entity apart, over this many of its links:"""
USAGE_LINKS = 500
_SIEVE = 4096
_GAP = AFTER_BREAK | SENTENCE_START | LINE_START


class Column(IntEnum):
    word_before = 0
    word_after = 1
    two_words_before = 2
    two_words_after = 3
    shape_before = 4
    shape_after = 5
    all_neighbours = 6
    usage_before = 7
    usage_after = 8
    usage_two_before = 9
    usage_two_after = 10
    all_usage = 11


_COLUMNS = len(Column)


@step
def read_cues(word: Array, shape: Array, low: int, first: int, end: int, high: int, cues: Array) -> None:
    """Fill `cues` with a hash of each of Column's neighbours of a span. Punctuation counts as a word."""
    gap_before = shape[first] & _GAP if first < high else _GAP
    gap_after = shape[end] & _GAP if end < high else _GAP
    before = word[first - 1] if first > low and not gap_before else gap_before
    after = gap_after if gap_after else word[end]
    cues[0], cues[1] = before, after
    cues[2] = word[first - 2] if first - 1 > low and not gap_before else word[first - 1] if first > low else 0
    cues[3] = word[end + 1] if end + 1 < high and not gap_after else word[end] if end < high else 0
    cues[4] = gap_before | (shape[first - 1] & (CAPITAL | NUMBER) if first > low else 0)
    cues[5] = gap_after | (shape[end] & (CAPITAL | NUMBER) if end < high else 0)
    for cue in range(CUES):
        cues[cue] = (cues[cue] * 40503 + cue * 700001) & (VOCABULARY - 1)


@kernel
def neighbour_features(
    tokens: Tokens, mentions: Names, offsets: Array, rows: Array, lists: Lists, usage: Lists, found: Array
) -> Array:
    """For each cue, how much more often it stands beside this candidate than beside the mention's candidates.

    `found` is the candidates' features from the dictionary.
    """
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    cues, pooled = np.zeros(CUES, np.int32), np.zeros(CUES)
    counts, sieve = np.zeros(CUES, np.int32), np.zeros(_SIEVE, np.uint8)
    seen = np.zeros(USAGE_CUES)
    for i in range(len(offsets) - 1):
        low, high = tokens.text_tokens[mentions.text[i]], tokens.text_tokens[mentions.text[i] + 1]
        read_cues(tokens.word, tokens.shape, low, mentions.first_token[i], mentions.end_token[i], high, cues)
        pooled[:] = 0.002
        voices = 0.2
        for at in range(offsets[i], offsets[i + 1]):
            links = lists.size[rows[at]] / CUES
            voices += links / (links + 5)
            fetch_ahead(lists, rows, at)
            fetch_ahead(usage, rows, at)
            _count(lists, rows[at], cues, sieve, counts)
            for cue in range(CUES):
                out[at, cue] = counts[cue]
                pooled[cue] += out[at, cue] / (links + 5)
        for at in range(offsets[i], offsets[i + 1]):
            links = lists.size[rows[at]] / CUES
            for cue in range(CUES):
                usual = pooled[cue] / voices
                out[at, cue] = np.log((out[at, cue] + 5 * usual + 0.01 * links * usual) / (links + 5) / usual)
                out[at, Column.all_neighbours] += out[at, cue]
        for cue in range(USAGE_CUES):
            cues[cue], seen[cue] = (cues[cue] ^ mentions.key[i]) & (VOCABULARY - 1), 0
        for at in range(offsets[i], offsets[i + 1]):
            if found[at, Found.prose_pages] > 0:
                _count(usage, rows[at], cues[:USAGE_CUES], sieve, counts)
                scale = max(1.0, found[at, Found.prose_pages] / USAGE_LINKS)
                for cue in range(USAGE_CUES):
                    out[at, Column.usage_before + cue] = counts[cue] * scale
                    seen[cue] += out[at, Column.usage_before + cue]
        for cue in range(USAGE_CUES):
            column = Column.usage_before + cue
            for at in range(offsets[i], offsets[i + 1]):  # How far this cue moves the prior.
                prior = found[at, Found.prior_as_written] + 0.01
                out[at, column] = np.log((out[at, column] + 3 * prior) / (seen[cue] + 3) / prior)
                out[at, Column.all_usage] += out[at, column]
    return out


@step
def _count(lists: Lists, row: int, cues: Array, sieve: Array, counts: Array) -> None:
    """Each cue's count in a list, in one pass. `sieve` is zeros, and is left so."""
    for cue in range(len(cues)):
        sieve[cues[cue] & (_SIEVE - 1)], counts[cue] = 1, 0
    for entry in range(lists.offsets[row], lists.offsets[row + 1]):
        word = lists.values[entry] >> COUNT_BITS
        if sieve[word & (_SIEVE - 1)]:
            for cue in range(len(cues)):
                if word == cues[cue]:
                    counts[cue] = lists.values[entry] & MOST_COUNT
    for cue in range(len(cues)):
        sieve[cues[cue] & (_SIEVE - 1)] = 0
