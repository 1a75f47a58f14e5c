"""From the signs of links to the `vectors` arrays: what each view reads, and how it is taught."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recolink.compiled import Array
from recolink.linking import habits, vectors
from recolink.linking.signs import (
    CHOICE_SIGNS,
    SPAN_SIGNS,
    TITLE_SIGNS,
)
from recolink.linking.vectors import DIMENSIONS
from recolink.release.knowledge_base import Vectors
from recolink.tables.vector_learning import Links, Plan, learn_view

_WIDTHS = (vectors.WIDTH, vectors.WIDTH, habits.WIDTH, habits.WIDTH)
VECTORS = pa.schema([(name, pa.list_(pa.int8(), width)) for name, width in zip(Vectors._fields, _WIDTHS, strict=True)])
LINK_SIGNS = pa.schema(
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
_MOST_ROWS = 1 << 19
_THREADS = 2
_OF_TITLES = Plan(epochs=2, rate=0.6, namesakes=3, strangers=3, levelled=True)
_OF_SPAN_HABITS = Plan(epochs=4, rate=0.85, namesakes=4, strangers=0)
_OF_PASSAGE_HABITS = (
    Plan(epochs=6, rate=0.7, namesakes=3, strangers=0),
    Plan(epochs=2, rate=0.4, namesakes=0, strangers=2),
)


def learn_vectors(ranges: Iterator[pa.Table]) -> Iterator[pa.Table]:
    table = pa.concat_tables([LINK_SIGNS.empty_table(), *(part.sort_by("place") for part in ranges)])
    key, entity, count = table["key"].to_numpy(), table["entity"].to_numpy(), len(table)
    spans, titles, choices, words = (
        pc.list_flatten(table[name]).to_numpy() for name in ("span", "title", "choice", "passage")
    )
    lengths = pc.list_value_length(table["passage"]).drop_null().to_numpy()
    passage = table["passage"].is_valid().to_numpy().cumsum() - 1
    del table  # Its columns have been copied.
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
    yield pa.table([as_lists(side.reshape(rows, -1)) for side in stored], schema=VECTORS)


def as_lists(rows: Array) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
