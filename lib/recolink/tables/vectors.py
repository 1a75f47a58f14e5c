"""The `vectors` arrays, which one task learns from a sample of the links."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from recolink.compiled import Array
from recolink.linking.signs import Passages, choice_signs, span_signs, title_signs
from recolink.linking.title_match import TitleText
from recolink.release.arrays import open_group
from recolink.release.knowledge_base import Joined, Lists, Titles, Words
from recolink.spark.shuffle import scatter, slices
from recolink.storage import Location
from recolink.tables.array_files import write_arrays
from recolink.tables.corpus import PAGES_AT_ONCE, Corpus
from recolink.tables.held_out import is_sampled
from recolink.tables.titles import ResolvedLinks
from recolink.tables.vector_views import LINK_SIGNS, VECTORS, as_lists, learn_vectors
from recolink.text.tokens import tokenize

_MOST_LINKS = 2_500_000
"""Those in prose then take the task under three gigabytes, and a minute."""


def write_vectors(articles: DataFrame, entities: DataFrame, corpus: Corpus, folder: Location) -> None:
    scratch = folder / "titles-by-id"

    def read_links(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        arrays = (corpus.alphabet(), corpus.titles(), corpus.words(), open_group(scratch, "entities"))
        return (_link_signs(batch, corpus, *arrays) for batch in slices(batches, PAGES_AT_ONCE))

    _write_titles_by_id(entities, corpus.totals.entities, scratch)
    sample = articles.where(is_sampled(_MOST_LINKS / max(corpus.totals.links, 1))).select("title", "text", "links")
    blobs = scatter(sample, read_links, by="place", below=corpus.totals.entities << 32, size=_MOST_LINKS)
    write_arrays(blobs, learn_vectors, folder, "vectors", VECTORS)
    scratch.delete()


def _write_titles_by_id(entities: DataFrame, count: int, folder: Location) -> None:
    """A link may lead through a redirect, and must be learned with the title that a candidate has."""
    blobs = scatter(entities.select("id", "title"), lambda batches: map(pa.table, batches), "id", count, count)
    schema = pa.schema([("title", pa.string())])
    write_arrays(blobs, lambda ranges: (rows.sort_by("id") for rows in ranges), folder, "entities", schema)


def _link_signs(
    pages: pa.RecordBatch, corpus: Corpus, alphabet: Array, titles: Titles, words: Words, by_id: dict[str, Array]
) -> pa.Table:
    tokens = tokenize(pages["text"].to_pylist(), corpus.language, alphabet)
    links = ResolvedLinks.of(pages["links"], titles).in_prose()
    spans, one_each = links.spans(tokens, titles), np.arange(len(links.entity) + 1)

    targets = Joined.of(by_id, "title", links.entity)
    spelt, text = tokenize(targets.split(), corpus.language, alphabet), TitleText.of(targets, alphabet)
    name_end = np.searchsorted(spelt.start, spelt.text_start[:-1] + text.bare_end - text.start[:-1])
    title = title_signs(Lists(spelt.text_tokens, spelt.word, name_end - spelt.text_tokens[:-1]), one_each[:-1])
    signs = span_signs(tokens, words.rarity, spans), title, choice_signs(tokens, spans, one_each, text, title)

    passages = Passages.of(tokens, words.rarity)
    passage = passages.around(spans)
    unless_repeated = pa.array(passage, mask=np.diff(passage, prepend=-1) == 0)
    passage_signs = pa.ListArray.from_arrays(passages.first_sign, passages.signs).take(unless_repeated)
    place = links.order(pages["title"], titles)
    return pa.table([spans.key, links.entity, place, *map(as_lists, signs), passage_signs], schema=LINK_SIGNS)
