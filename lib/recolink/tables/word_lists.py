"""Choosing an entity's most telling words, and packing them for a table."""

import numpy as np
import pyarrow as pa

from recolink.compiled import Array, kernel
from recolink.linking.vocabulary import word_weight
from recolink.release.knowledge_base import COUNT_BITS, MOST_COUNT, Lists
from recolink.tables.corpus import Corpus

MOST_LINKS = 1000
"""Of a hub's links, those from the lowest page ids stand for all."""
_ROOMY_ENTITIES = 720_000
"""With more entities than this, lists shrink, so that a full English release stays under 8 GB."""
_WELL_LINKED = 700
_LEVELS = 1024


def description_words(corpus: Corpus) -> int:
    return max(round(corpus.kb.description_words * _room(corpus) ** 0.5), 1)


def context_words(corpus: Corpus, links: Array) -> Array:
    """How many words to keep from around this many links. A well-linked entity loses none for lack of room."""
    words = corpus.kb.context_words * np.minimum(0.06 + np.sqrt(links / MOST_LINKS), 1)
    return words * np.clip(links / _WELL_LINKED, _room(corpus), 1)


def usage_words(corpus: Corpus, links: Array) -> Array:
    """More, since they are counted for each of an entity's names apart."""
    return (1 + 2 * _room(corpus)) * context_words(corpus, links)


def _room(corpus: Corpus) -> float:
    return min(_ROOMY_ENTITIES / corpus.totals.entities, 1)


def word_list_fields(name: str) -> list[tuple[str, pa.DataType]]:
    """Little-endian int32s of `word << COUNT_BITS | count`, and how many words they were chosen from."""
    return [(name, pa.binary()), (f"{name}_size", pa.int32())]


def word_list_columns(name: str, lists: Lists) -> dict[str, pa.Array]:
    buffers = [None, pa.py_buffer(lists.offsets.astype(np.int32) * 4), pa.py_buffer(lists.values)]
    return {name: pa.Array.from_buffers(pa.binary(), len(lists.size), buffers), f"{name}_size": pa.array(lists.size)}


def top_words(
    words: Array, bounds: Array, limits: Array, rarity: Array, counts: Array, by_count: bool = False
) -> Lists:
    """For each run of `words`, the best by count and rarity. -1 is no word. `counts` is zeros, and is left so."""
    return Lists(*_top_words(words, bounds.astype(np.int64), limits.astype(np.int64), rarity, counts, by_count))


@kernel
def _top_words(
    words: Array, bounds: Array, limits: Array, rarity: Array, counts: Array, by_count: bool
) -> tuple[Array, Array, Array]:
    offsets, sizes = np.zeros(len(bounds), np.int64), np.zeros(len(limits), np.int32)
    packed, distinct, level = (
        np.empty(len(words), np.int32),
        np.empty(len(words), np.int32),
        np.empty(len(words), np.int32),
    )
    histogram, kept = np.zeros(_LEVELS, np.int32), 0
    for run in range(len(limits)):
        seen = 0
        for word in words[bounds[run] : bounds[run + 1]]:
            if word >= 0 and (by_count or word_weight(rarity[word]) > 0):
                sizes[run] += 1
                if counts[word] == 0:
                    distinct[seen] = word
                    seen += 1
                counts[word] += 1
        # A histogram of scores finds the cut without a sort. Ties go to the word that came first.
        cut, at_cut = -1, 0
        if seen > limits[run]:
            histogram[:] = 0
            for i in range(seen):
                times = counts[distinct[i]]
                score = times if by_count else 12 * times**0.7 * min(word_weight(rarity[distinct[i]]), 1.5)
                level[i] = min(int(score), _LEVELS - 1)
                histogram[level[i]] += 1
            cut, at_cut = _LEVELS - 1, limits[run]
            while histogram[cut] < at_cut:
                at_cut -= histogram[cut]
                cut -= 1
        for i in range(seen):
            if cut < 0 or level[i] > cut or (level[i] == cut and at_cut > 0):
                at_cut -= level[i] == cut
                packed[kept] = distinct[i] << COUNT_BITS | min(counts[distinct[i]], MOST_COUNT)
                kept += 1
            counts[distinct[i]] = 0
        offsets[run + 1] = kept
    return offsets, packed[:kept], sizes
