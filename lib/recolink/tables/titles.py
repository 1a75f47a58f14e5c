"""The `titles` arrays, with which an executor turns a link's target into an entity without a join."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array
from recolink.linking.names import Names, given_names
from recolink.release.knowledge_base import Titles, title_keys
from recolink.spark.shuffle import scatter
from recolink.storage import Location
from recolink.tables.array_files import write_arrays
from recolink.text.tokens import Tokens

_SCHEMA = pa.schema([("key", pa.int64()), ("entity", pa.int32())])


def write_titles(entities: DataFrame, redirects: DataFrame, count: int, folder: Location) -> None:
    def keyed(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        return (pa.table({"key": title_keys(batch["title"]), "entity": batch["entity"]}) for batch in batches)

    titles = entities.select("title", F.col("id").alias("entity")).unionByName(redirects)
    blobs = scatter(titles, keyed, by="key", below=2**63, size=count)
    write_arrays(blobs, lambda ranges: (keys.sort_by("key") for keys in ranges), folder, "titles", _SCHEMA)


class ResolvedLinks(NamedTuple):
    """The links of a batch of pages whose targets are entities."""

    page: Array
    """The row in the batch."""
    entity: Array
    fields: pa.StructArray

    @classmethod
    def of(cls, links: pa.ListArray, titles: Titles) -> "ResolvedLinks":
        fields = links.flatten()
        entity = titles.resolve(fields.field("target"))
        known = np.flatnonzero(entity >= 0)
        return cls(pc.list_parent_indices(links).to_numpy()[known], entity[known], fields.take(known))

    def spans(self, tokens: Tokens, titles: Titles) -> Names:
        """Where each stands among the `tokens` of the pages. One outside the prose covers none."""
        start, end = (tokens.text_start[self.page] + self.fields.field(name).to_numpy() for name in ("start", "end"))
        return given_names(tokens, titles.key[:0], self.page, start, end)

    def order(self, page_titles: pa.Array, titles: Titles) -> Array:
        """Numbers that sort the links by page and by place there, however the pages are partitioned."""
        return titles.resolve(page_titles)[self.page].astype(np.int64) << 32 | np.arange(len(self.page))

    def in_prose(self) -> "ResolvedLinks":
        kept = self.fields.field("start").to_numpy() >= 0
        return ResolvedLinks(self.page[kept], self.entity[kept], self.fields.filter(kept))
