"""The `vectors` arrays, which one task learns from a sample of the links."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from recolink.compiled import Array
from recolink.linking import habits, vectors
from recolink.linking.signs import (
    CHOICE_SIGNS,
    SPAN_SIGNS,
    TITLE_SIGNS,
    Passages,
    choice_signs,
    span_signs,
    title_signs,
)
from recolink.linking.title_match import TitleText
from recolink.linking.vectors import DIMENSIONS
from recolink.release.arrays import open_group
from recolink.release.knowledge_base import Joined, Lists, Titles, Vectors, Words
from recolink.spark.shuffle import scatter, slices
from recolink.storage import Location
from recolink.tables.array_files import write_arrays
from recolink.tables.corpus import PAGES_AT_ONCE, Corpus
from recolink.tables.held_out import is_sampled
from recolink.tables.titles import ResolvedLinks
from recolink.tables.vector_learning import Links, Plan, learn_view
from recolink.text.tokens import tokenize

_WIDTHS = (vectors.WIDTH, vectors.WIDTH, habits.WIDTH, habits.WIDTH)
_SCHEMA = pa.schema([(name, pa.list_(pa.int8(), width)) for name, width in zip(Vectors._fields, _WIDTHS, strict=True)])
_LINKS = pa.schema(
    [
        ("key", pa.int64()),
        ("entity", pa.int32()),
        ("place", pa.int64()),
        ("span", pa.list_(pa.int32(), SPAN_SIGNS)),
        ("title", pa.list_(pa.int32(), TITLE_SIGNS)),
        ("choice", pa.list_(pa.int32(), CHOICE_SIGNS)),
        ("passage", pa.list_(pa.int32())),  # Null where it is that of the link before.
    ]
)
_MOST_LINKS = 2_500_000
"""Those in prose then take the task about 1.5 gigabytes, and a minute."""
_MOST_ROWS = 1 << 19
_THREADS = 2
_OF_TITLES = Plan(epochs=2, rate=0.6, namesakes=3, strangers=3, levelled=True)
_OF_SPAN_HABITS = Plan(epochs=4, rate=0.85, namesakes=4, strangers=0)
_OF_PASSAGE_HABITS = Plan(epochs=6, rate=0.7, namesakes=3, strangers=0), Plan(2, 0.4, namesakes=0, strangers=2)


def write_vectors(articles: DataFrame, entities: DataFrame, corpus: Corpus, folder: Location) -> None:
    scratch = folder / "titles-by-id"

    def read_links(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        arrays = (corpus.alphabet(), corpus.titles(), corpus.words(), open_group(scratch, "entities"))
        return (_link_signs(batch, corpus, *arrays) for batch in slices(batches, PAGES_AT_ONCE))

    _write_titles_by_id(entities, corpus.totals.entities, scratch)
    sample = articles.where(is_sampled(_MOST_LINKS / max(corpus.totals.links, 1))).select("title", "text", "links")
    blobs = scatter(sample, read_links, by="place", below=corpus.totals.entities << 32, size=_MOST_LINKS)
    write_arrays(blobs, _learn, folder, "vectors", _SCHEMA)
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
    is_repeat = np.diff(passage, prepend=-1) == 0
    passage_signs = pa.ListArray.from_arrays(passages.first_sign, passages.signs).take(
        pa.array(passage, mask=is_repeat)
    )
    place = links.order(pages["title"], titles)
    return pa.table([spans.key, links.entity, place, *map(_as_lists, signs), passage_signs], schema=_LINKS)


def _learn(ranges: Iterator[pa.Table]) -> Iterator[pa.Table]:
    table = pa.concat_tables([_LINKS.empty_table(), *(part.sort_by("place") for part in ranges)])
    key, entity, count = table["key"].to_numpy(), table["entity"].to_numpy(), len(table)
    spans, titles, choices, words = (
        pc.list_flatten(table[name]).to_numpy() for name in ("span", "title", "choice", "passage")
    )
    lengths = pc.list_value_length(table["passage"]).drop_null().to_numpy()
    passage = table["passage"].is_valid().to_numpy().cumsum() - 1
    del table
    titles, choices = titles.reshape(-1, TITLE_SIGNS), choices.reshape(-1, CHOICE_SIGNS)
    passages = Links(key, entity, words, (lengths.cumsum() - lengths)[passage], lengths.cumsum()[passage], choices)

    def of_spans(view: Array, signs: Array) -> Links:
        first, end = (np.arange(count) * SPAN_SIGNS + side for side in view)
        return Links(key, entity, spans, first, end, signs)

    rows = min(1 << count.bit_length(), _MOST_ROWS)
    of_titles = [(of_spans(view, titles), _OF_TITLES) for view in vectors.VIEWS]
    of_habits = [(of_spans(view, choices), _OF_SPAN_HABITS) for view in habits.SPAN_VIEWS]
    of_habits += [(passages, plan) for plan in _OF_PASSAGE_HABITS]
    stored, jobs = [], []
    for views in (of_titles, of_habits):
        sides = np.zeros((2, rows, len(views), DIMENSIONS), np.int8)
        stored += list(sides)
        jobs += [(*view, *sides[:, :, number]) for number, view in enumerate(views)]
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(lambda job: learn_view(*job), jobs))
    yield pa.table([_as_lists(side.reshape(rows, -1)) for side in stored], schema=_SCHEMA)


def _as_lists(rows: Array) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
