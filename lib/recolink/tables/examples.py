"""`examples`: labelled texts, for training and validation."""

from typing import Literal, NamedTuple

import pyarrow as pa

from recolink.spark.delta import Table

Split = Literal["fold_0", "fold_1", "calibration", "validation"]
View = Literal["article", "news", "raw", "gold"]


class Example(NamedTuple):
    id: str
    split: Split
    view: View
    """A `raw` text has all its names marked, and trains the detector. The others give the rankers their spans."""
    text: str
    starts: list[int]
    ends: list[int]
    entities: list[int]
    """-1 where the answer is in no knowledge base."""
    hidden: list[int]
    """For each mention, an entity to treat as missing from the knowledge base, or -1."""


EXAMPLES = Table(
    "examples",
    pa.schema(
        [
            *((name, pa.string()) for name in Example._fields[:4]),
            *((name, pa.list_(pa.int32())) for name in Example._fields[4:]),
            ("turn", pa.int32()),  # Whose statistics it is ranked with.
            ("shard", pa.int32()),
        ]
    ),
)
