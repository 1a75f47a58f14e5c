"""`contexts`: the words around the links to each entity, the topics of the linking pages, and the words next door."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from recolink.compiled import Array, kernel
from recolink.linking.neighbours import CUES, USAGE_CUES, USAGE_LINKS, read_cues
from recolink.linking.vocabulary import COMMON, NEAR
from recolink.release.knowledge_base import COUNT_BITS, Lists
from recolink.spark.delta import Table
from recolink.spark.shuffle import gather, scatter, slices
from recolink.tables.corpus import PAGES_AT_ONCE, Corpus
from recolink.tables.descriptions import described_text
from recolink.tables.titles import ResolvedLinks
from recolink.tables.word_lists import (
    MOST_LINKS,
    context_words,
    top_words,
    usage_words,
    word_list_columns,
    word_list_fields,
)
from recolink.text.tokens import VOCABULARY, Tokens, tokenize

_WINDOW, _TOPIC = 16, 12
_WIDTH = _WINDOW + _TOPIC + CUES
_PARTS = {"context": slice(_WINDOW), "topic": slice(_WINDOW, -CUES), "neighbours": slice(-CUES, None)}

CONTEXTS = Table(
    "contexts",
    pa.schema([("entity", pa.int32()), *(field for name in (*_PARTS, "usage") for field in word_list_fields(name))]),
)


def contexts(articles: DataFrame, corpus: Corpus) -> DataFrame:
    def around_links(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        alphabet, titles, rarity = corpus.alphabet(), corpus.titles(), corpus.words().rarity
        counts = np.zeros(VOCABULARY, np.int32)
        for batch in slices(batches, PAGES_AT_ONCE):
            tokens = tokenize(batch["text"].to_pylist(), corpus.language, alphabet)
            topics = top_words(tokens.word, tokens.text_tokens, np.full(batch.num_rows, _TOPIC), rarity, counts)
            links = ResolvedLinks.of(batch["links"], titles)
            spans = links.spans(tokens, titles)
            first = np.where(links.fields.field("start").to_numpy() < 0, -1, spans.first_token)
            words = _words_around(tokens, rarity, topics, spans.text, first, spans.end_token)
            yield pa.table(
                {
                    "entity": links.entity,
                    "order": links.order(batch["title"], titles),
                    "key": spans.key,
                    "words": pa.FixedSizeListArray.from_arrays(words.ravel(), _WIDTH),
                }
            )

    def summarise(ranges: Iterator[pa.Table]) -> Iterator[pa.Table]:
        rarity, counts = corpus.words().rarity, np.zeros(VOCABULARY, np.int32)
        for table in ranges:
            entity, key, place = (table[name].to_numpy() for name in ("entity", "key", "order"))
            words = table["words"].chunk(0).flatten().to_numpy().reshape(-1, _WIDTH)
            order = np.lexsort((place, entity))
            entities = np.unique(entity)
            columns = {"entity": entities}

            def best(rows: Array, values: Array, words_for: Callable[[Corpus, Array], Array], by_count: bool) -> Lists:
                bounds = np.append(np.searchsorted(entity[rows], entities), len(rows))  # noqa: B023
                limits = words_for(corpus, np.diff(bounds))
                return top_words(values.ravel(), bounds * values.shape[1], limits, rarity, counts, by_count)

            sample = order[_place_in_run(entity[order]) < MOST_LINKS]
            for name, part in _PARTS.items():
                kept = best(sample, words[sample, part], context_words, name == "neighbours")
                columns |= word_list_columns(name, kept)
            order = order[key[order] > 0]
            order = order[np.lexsort((key[order], entity[order]))]
            sample = order[_place_in_run(key[order] ^ entity[order]) < USAGE_LINKS]
            usage = (words[sample, -CUES : USAGE_CUES - CUES] ^ key[sample, None]) & (VOCABULARY - 1)
            kept = best(sample, usage.astype(np.int32), usage_words, True)
            yield pa.table(columns | word_list_columns("usage", kept))

    pages = articles.select("title", "links", described_text())
    blobs = scatter(pages, around_links, by="entity", below=corpus.totals.entities, size=2 * corpus.totals.links)
    return gather(blobs, summarise, CONTEXTS.arrow_schema)


def _place_in_run(values: Array) -> Array:
    """0, 1, 2 and so on through each run of equal values."""
    places = np.arange(len(values))
    return places - np.maximum.accumulate(np.where(values != np.roll(values, 1), places, 0))


@kernel
def _words_around(tokens: Tokens, rarity: Array, topics: Lists, page: Array, first: Array, end: Array) -> Array:
    """A row of words for each link, with -1 for none. A link outside the prose has a topic only."""
    word = tokens.word
    rows = np.full((len(page), _WIDTH), -1, np.int32)
    for link in range(len(page)):
        for place, entry in enumerate(topics.values[topics.offsets[page[link]] : topics.offsets[page[link] + 1]]):
            rows[link, _WINDOW + place] = entry >> COUNT_BITS
        if first[link] < 0:
            continue
        low, high, count = tokens.text_tokens[page[link]], tokens.text_tokens[page[link] + 1], 0
        for step in range(2 * NEAR):
            token = end[link] + step // 2 if step & 1 else first[link] - 1 - step // 2
            if low <= token < high and rarity[word[token]] > COMMON:
                rows[link, count] = word[token]
                count += 1
                if count == _WINDOW:
                    break
        read_cues(word, tokens.shape, low, first[link], end[link], high, rows[link, -CUES:])
    return rows
