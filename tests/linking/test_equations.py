"""Each kernel against a plain reading of Zhou et al. (2020)."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linking.arrays import frozen, lists, one_mention, word_lists
from recolink.linking import coherence, similarity, spelling
from recolink.linking.context import SLOTS, Voices, gather_context
from recolink.linking.vocabulary import index_words
from recolink.text.tokens import VOCABULARY

RARITY = frozen(np.full(VOCABULARY, 100), np.uint8)
WORDS = st.sampled_from(["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"])


def adaptive_similarity(document, description, corpus):
    total = 0
    for word in document.keys() & description.keys():
        counts = [other[word] for other in corpus if word in other]
        idf = math.log(len(corpus) / len(counts))
        entropy = -sum(count / sum(counts) * math.log(count / sum(counts)) for count in counts)
        normalised = entropy / math.log(len(corpus)) if len(corpus) > 1 else 0
        total += idf * (1 - normalised) * document[word] * description[word]
    return total


@given(
    st.lists(WORDS, min_size=1, max_size=40),
    st.lists(st.dictionaries(WORDS, st.integers(1, 400)), min_size=1, max_size=6),
)
def test_adaptive_similarity(words, corpus):
    tokens, mention = one_mention(" ".join(words), 0, 3)
    found = similarity.similarity_features(
        index_words(tokens, RARITY),
        tokens.text_tokens,
        mention,
        np.array([0, len(corpus)]),
        np.arange(len(corpus)),
        word_lists(corpus),
        np.zeros((0, 6), np.int64),
    )
    expected = [adaptive_similarity(Counter(words), description, corpus) for description in corpus]
    assert found[:, similarity.Column.adaptive] == pytest.approx(expected, rel=1e-4, abs=1e-4)


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        previous, row = row, [i]
        for j, b in enumerate(second, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (a != b)))
    return row[-1]


@given(st.text("abc北京", min_size=1, max_size=64), st.lists(st.text("abc北京", max_size=64), min_size=1, max_size=4))
def test_string_similarity(name, titles):
    tokens, mention = one_mention(name, 0, len(name))
    marks = np.zeros(1 << 16, np.uint64)
    found = spelling.spelling_features(
        tokens,
        index_words(tokens, RARITY),
        RARITY,
        mention,
        np.array([0, len(titles)]),
        np.arange(len(titles)),
        lists([list(map(ord, title)) for title in titles], dtype=np.uint16),
        frozen([0] * len(titles), np.uint16),
        lists([[] for _ in titles]),
        marks,
    )
    expected = [[levenshtein(name, title), title.startswith(name), title.endswith(name)] for title in titles]
    columns = [spelling.Column.edit_distance, spelling.Column.starts_with, spelling.Column.ends_with]
    assert found[:, columns].tolist() == expected
    runs = [[title[at : at + 3] in name for at in range(len(title) - 2)] for title in titles]
    assert found[:, spelling.Column.title_covered] == pytest.approx([sum(own) / max(len(own), 1) for own in runs])
    assert not marks.any()


def relatedness(first, second, entities):
    if not first & second:
        return 0
    larger, smaller = max(len(first), len(second)), min(len(first), len(second))
    return max(0, 1 - (math.log(larger) - math.log(len(first & second))) / (math.log(entities) - math.log(smaller)))


def pmi(first, second, entities):
    return (len(first & second) / entities) / (len(first) / entities * len(second) / entities) if first & second else 0


def overlaps(link_lists, best, candidates, entities):
    """Features of each mention's candidates, when mention i has so far chosen `best[i]`."""
    count = len(best)
    voices = Voices(
        np.zeros(count, int), np.arange(count), np.arange(count) + 1, np.array(best), np.ones(count), np.arange(count)
    )
    rows, marks = np.array([row for own in candidates for row in own]), np.zeros(entities, np.uint64)
    offsets, ids = np.cumsum([0, *map(len, candidates)]), frozen(range(len(link_lists.size)), np.int32)
    context = gather_context(voices, count)
    found = coherence.overlap_features(
        context, offsets, rows, ids, link_lists, entities, entities, marks, np.full(len(rows), -1)
    )
    assert not marks.any()
    return found


@given(st.data())
def test_ngd_and_pmi_against_the_other_mentions(data):
    links = data.draw(st.lists(st.sets(st.integers(0, 24), max_size=12), min_size=8, max_size=8))
    candidates = data.draw(
        st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=3, unique=True), min_size=1, max_size=6)
    )
    best = [own[0] for own in candidates]
    expected = []
    for mention, own in enumerate(candidates):
        context = set(best[:mention] + best[mention + 1 :])
        for candidate in own:
            values = [
                [measure(links[candidate], links[other], 60) for other in context] or [0]
                for measure in (relatedness, pmi)
            ]
            expected.append([aggregate(each) for each in values for aggregate in (max, np.mean)])
    found = overlaps(lists(list(map(sorted, links))), best, candidates, 60)
    assert found[:, :4] == pytest.approx(np.array(expected), rel=1e-4, abs=1e-5)


def test_capped_lists_estimate_the_whole_overlap():
    chance = random.Random(1)
    shared = chance.sample(range(100_000), 6000)
    links = [set(shared + chance.sample(range(100_000), size)) for size in (20_000, 4000)]
    capped = lists([sorted(each)[:2048] for each in links], list(map(len, links)))
    found = overlaps(capped, [0, 1], [[0], [1]], 100_000)
    assert found[:, coherence.Column.pmi_max] == pytest.approx(pmi(*links, 100_000), rel=0.1)


def test_a_long_text_gives_each_mention_a_bounded_context_of_its_neighbours():
    count = 1000
    order = np.arange(count)
    context = gather_context(Voices(np.zeros(count, int), order * 3, order + 1, order, np.ones(count), order), count)
    assert sorted(context.members) == list(order)
    for block, slots in enumerate(context.slot_row):
        for mention in context.members[context.block_start[block] : context.block_start[block + 1]]:
            heard = set(slots[context.confidence[mention] > 0])
            assert len(heard) == SLOTS - 1
            assert mention not in heard
            assert {mention - 1, mention + 1} & set(order) <= heard
