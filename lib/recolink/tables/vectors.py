"""The `vectors` arrays, which one task learns from a sample of the links."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from recolink.compiled import Array
from recolink.linking.vectors import SPAN_SIGNS, TITLE_SIGNS, span_signs, title_signs
from recolink.release.knowledge_base import Lists, Titles, Words
from recolink.spark.shuffle import scatter, slices
from recolink.storage import Location
from recolink.tables.array_files import write_arrays
from recolink.tables.corpus import PAGES_AT_ONCE, Corpus
from recolink.tables.held_out import is_sampled
from recolink.tables.titles import ResolvedLinks
from recolink.tables.vector_learning import learn_vectors
from recolink.text.names import bare_title
from recolink.text.tokens import tokenize

_SCHEMA = pa.schema([("span", pa.int8()), ("title", pa.int8())])
_LINKS = pa.schema(
    [
        ("key", pa.int64()),
        ("entity", pa.int32()),
        ("place", pa.int64()),
        ("signs", pa.list_(pa.int32(), SPAN_SIGNS + TITLE_SIGNS)),
    ]
)
_MOST_LINKS = 2_500_000
"""Those in prose then take the task about a gigabyte, and a minute."""


def write_vectors(articles: DataFrame, corpus: Corpus, folder: Location) -> None:
    def read_links(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        arrays = (corpus.alphabet(), corpus.titles(), corpus.words())
        return (_link_signs(batch, corpus, *arrays) for batch in slices(batches, PAGES_AT_ONCE))

    sample = articles.where(is_sampled(_MOST_LINKS / max(corpus.totals.links, 1))).select("title", "text", "links")
    blobs = scatter(sample, read_links, by="key", below=2**63, size=_MOST_LINKS)
    write_arrays(blobs, _learn, folder, "vectors", _SCHEMA)


def _link_signs(pages: pa.RecordBatch, corpus: Corpus, alphabet: Array, titles: Titles, words: Words) -> pa.Table:
    """A link's target stands for its entity's title, which spares a join."""
    tokens = tokenize(pages["text"].to_pylist(), corpus.language, alphabet)
    links = ResolvedLinks.of(pages["links"], titles).in_prose()
    spans = links.spans(tokens, titles)

    targets = links.fields.field("target").to_pylist()
    spelt = tokenize(targets, corpus.language, alphabet)
    name_end = np.searchsorted(spelt.start, spelt.text_start[:-1] + [len(bare_title(title)) for title in targets])
    title_words = Lists(spelt.text_tokens, spelt.word, name_end - spelt.text_tokens[:-1])
    signs = span_signs(tokens, words.rarity, spans), title_signs(title_words, np.arange(len(targets)))
    rows = pa.FixedSizeListArray.from_arrays(np.hstack(signs).ravel(), SPAN_SIGNS + TITLE_SIGNS)
    return pa.table([spans.key, links.entity, links.order(pages["title"], titles), rows], schema=_LINKS)


def _learn(ranges: Iterator[pa.Table]) -> Iterator[pa.Table]:
    order = [("key", "ascending"), ("place", "ascending")]
    links = pa.concat_tables([_LINKS.empty_table(), *(table.sort_by(order) for table in ranges)]).combine_chunks()
    signs = pc.list_flatten(links["signs"]).to_numpy().reshape(-1, SPAN_SIGNS + TITLE_SIGNS)
    key, entity = links["key"].to_numpy(), links["entity"].to_numpy()
    yield pa.table(learn_vectors(key, entity, signs[:, :SPAN_SIGNS], signs[:, SPAN_SIGNS:]), schema=_SCHEMA)
