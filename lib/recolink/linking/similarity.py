"""How well a text fits one of the word lists of each candidate."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.inner_loops import fetch_ahead
from recolink.linking.names import Names
from recolink.linking.vocabulary import Vocabulary, mark_near, word_slot
from recolink.release.knowledge_base import COUNT_BITS, MOST_COUNT, Lists

_LOG = np.log(np.maximum(np.arange(MOST_COUNT + 1), 1))
_SMOOTHING = 60.0
"""Words added to each list's size, so that a short list does not make all its words look typical."""
_SIEVE = 1 << 15


class Column(IntEnum):
    adaptive = 0
    """The paper's sum of IDF × (1 − entropy) × both term frequencies, over the mention's candidates."""
    cosine = 1
    coverage = 2
    distinctive = 3
    near = 4
    near_distinctive = 5
    near_likelihood = 6
    size = 7


_COLUMNS = len(Column)


@kernel
def similarity_features(
    vocabulary: Vocabulary,
    text_tokens: Array,
    mentions: Names,
    offsets: Array,
    rows: Array,
    lists: Lists,
    telling: Array,
) -> Array:
    """`telling` has no rows, or gets for each candidate the tokens that add most to its adaptive similarity."""
    table, table_start, word, first_token, frequency, weight, norm = vocabulary
    bounds, values, size = lists
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    near = np.zeros(len(word), np.float32)
    # For each word, over a mention's candidates: how many have it, its counts, their c log c, and their rates.
    corpus = np.zeros((len(word), 4))
    hits = np.empty((_most_entries(offsets, rows, bounds), 3), np.int32)
    # Few of a list's words are in the text. A sieve drops most of the others without a branch.
    sieve, sieved_text, passed = np.zeros(_SIEVE, np.uint8), -1, np.empty(len(hits) + 1, np.int32)
    strength = np.zeros(telling.shape)
    for i in range(len(offsets) - 1):
        text, k = mentions.text[i], offsets[i + 1] - offsets[i]
        slots = table[table_start[text] : table_start[text + 1]]
        if text != sieved_text:
            sieve[:], sieved_text = 0, text
            for token in range(text_tokens[text], text_tokens[text + 1]):
                sieve[word[token] & (_SIEVE - 1)] = 1
        count = 0
        for at in range(offsets[i], offsets[i + 1]):
            fetch_ahead(lists, rows, at)
            out[at, Column.size], likely = size[rows[at]], np.uint64(0)
            for entry in range(bounds[rows[at]], bounds[rows[at] + 1]):
                passed[likely] = value = values[entry]
                likely += sieve[(value >> COUNT_BITS) & (_SIEVE - 1)]
            for entry in range(likely):
                token = slots[word_slot(slots, word, passed[entry] >> COUNT_BITS)]
                if token >= 0:
                    times = passed[entry] & MOST_COUNT
                    hits[count, 0], hits[count, 1], hits[count, 2] = at, token, times
                    count += 1
                    corpus[token, 0] += 1
                    corpus[token, 1] += times
                    corpus[token, 2] += times * _LOG[times]
                    corpus[token, 3] += times / (size[rows[at]] + _SMOOTHING)
        if count == 0:
            continue
        around = (text_tokens[text], mentions.first_token[i], mentions.end_token[i], text_tokens[text + 1])
        mark_near(first_token, *around, near, 1.0)
        log_k = np.log(k)
        for hit in range(count):
            at, token, times = hits[hit, 0], hits[hit, 1], hits[hit, 2]
            if corpus[token, 0] > 0:  # The first hit on a word turns its sums into λ.
                entropy = np.log(corpus[token, 1]) - corpus[token, 2] / corpus[token, 1]
                corpus[token, 1] = (log_k - np.log(corpus[token, 0])) * (1 - entropy / log_k) if k > 1 else 0.0
                corpus[token, 0] = 0
            adaptive = corpus[token, 1] * frequency[token] * times
            out[at, Column.adaptive] += adaptive
            if near[token] < 0:
                continue
            if len(telling):
                _keep_strongest(telling[at], strength[at], token, adaptive * weight[token])
            rate, said = times / (size[rows[at]] + _SMOOTHING), weight[token]
            share = rate / corpus[token, 3]
            in_text = said * (1 + _LOG[min(frequency[token], MOST_COUNT)])
            out[at, Column.cosine] += in_text * said * (1 + _LOG[times])
            out[at, Column.coverage] += said * rate
            out[at, Column.distinctive] += in_text * share * share * times / (times + 1)
            if near[token] > 0:
                out[at, Column.near] += near[token] * said * (1 + _LOG[times])
                out[at, Column.near_distinctive] += near[token] * said * share * share * times / (times + 1)
                out[at, Column.near_likelihood] += near[token] * np.log1p(rate * np.exp(4 * said + 5))
        for hit in range(count):
            for column in range(4):
                corpus[hits[hit, 1], column] = 0
        mark_near(first_token, *around, near, 0.0)
        for at in range(offsets[i], offsets[i + 1]):
            length = np.sqrt(int64(bounds[rows[at] + 1]) - int64(bounds[rows[at]]) + 4)
            out[at, Column.cosine] /= norm[text] * length
            out[at, Column.distinctive] /= norm[text]
            out[at, Column.near] /= length
    return out


@step
def _most_entries(offsets: Array, rows: Array, bounds: Array) -> int:
    most = 0
    for i in range(len(offsets) - 1):
        entries = 0
        for at in range(offsets[i], offsets[i + 1]):
            entries += int64(bounds[rows[at] + 1]) - int64(bounds[rows[at]])
        most = max(most, entries)
    return most


@step
def _keep_strongest(tokens: Array, strengths: Array, token: int, strength: float) -> None:
    for place in range(len(tokens)):
        if strength > strengths[place]:
            tokens[place], token = token, tokens[place]
            strengths[place], strength = strength, strengths[place]
