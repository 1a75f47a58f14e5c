"""`anchors`: each name of each entity as it is spelt, with its links and where else it comes from."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array
from recolink.release.knowledge_base import Titles
from recolink.spark.delta import Table
from recolink.spark.shuffle import gather, map_batches, scatter
from recolink.tables.corpus import Corpus
from recolink.tables.titles import ResolvedLinks
from recolink.text import names
from recolink.text.names import MAX_NAME_LENGTH, bare_title

ANCHORS = Table(
    "anchors",
    pa.schema(
        [
            ("name", pa.string()),
            ("entity", pa.int32()),
            ("links", pa.int64()),
            ("prose_pages", pa.int64()),  # Pages with such a link in their prose.
            ("sources", pa.int32()),  # The bits of text.names.
            ("entity_links", pa.int64()),  # Under all of its names.
        ]
    ),
)
_PAGELESS_TITLE = 1 << 30


def anchors(pages: DataFrame, counted: Column, entities: DataFrame, aliases: DataFrame, corpus: Corpus) -> DataFrame:
    """Links and bold names come from the `counted` pages only."""

    def send(rows: DataFrame, read: Callable[[pa.RecordBatch, Titles], Iterable[pa.Table]]) -> DataFrame:
        def produce(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
            titles = corpus.titles()
            return (table for batch in batches for table in read(batch, titles))

        return scatter(rows, produce, by="entity", below=corpus.totals.entities, size=corpus.totals.links)

    # Each table is scanned once, so a task's work follows the bytes of its split, whichever table that is from.
    naming = pages.where(counted | F.col("kind").isin("redirect", "disambiguation"))
    blobs = (
        send(naming.select("kind", "title", "page_id", "links", "names"), _on_pages)
        .union(send(entities.select("id", "title", "has_page"), _of_entities))
        .union(send(aliases, _of_aliases))
    )
    return gather(blobs, lambda ranges: map(_merge, ranges), ANCHORS.arrow_schema)


def _on_pages(batch: pa.RecordBatch, titles: Titles) -> Iterator[pa.Table]:
    articles, redirects, lists = (
        batch.filter(pc.equal(batch["kind"], kind)) for kind in ("article", "redirect", "disambiguation")
    )
    page, entity, links = ResolvedLinks.of(articles["links"], titles)
    prose_page = pa.array(articles["page_id"].to_numpy()[page], mask=links.field("start").to_numpy() < 0)
    yield _rows(links.field("anchor"), entity, names.LINK, 1, prose_page)

    page = pc.list_parent_indices(articles["names"]).to_numpy()
    yield _rows(articles["names"].flatten(), titles.resolve(articles["title"])[page], names.BOLD)

    entity = titles.resolve(redirects["title"])
    yield _rows(redirects["title"], entity, names.REDIRECT)
    yield _rows(_bare(redirects["title"]), entity, names.REDIRECT)

    page, entity, _ = ResolvedLinks.of(lists["links"], titles)
    yield _rows(_bare(lists["title"]).take(page), entity, names.DISAMBIGUATION)


def _of_entities(batch: pa.RecordBatch, _: Titles) -> Iterator[pa.Table]:
    entity, bare = batch["id"].to_numpy(), _bare(batch["title"])
    pageless = np.where(batch["has_page"], 0, _PAGELESS_TITLE)
    is_bare = np.asarray(pc.equal(bare, batch["title"]))
    yield _rows(batch["title"], entity, pageless | names.TITLE | is_bare * names.BARE_TITLE)
    yield _rows(bare, np.where(is_bare, -1, entity), pageless | names.BARE_TITLE)


def _of_aliases(batch: pa.RecordBatch, titles: Titles) -> Iterator[pa.Table]:
    entity = titles.resolve_typed(batch["entity"].to_pylist())
    yield _rows(batch["alias"], entity, names.ALIAS, batch["count"].fill_null(0).to_numpy())


def _bare(titles: pa.Array) -> pa.Array:
    return pa.array(map(bare_title, titles.to_pylist()), pa.string())


def _rows(
    name: pa.Array, entity: Array, source: Array | int, links: Array | int = 0, prose_page: pa.Array | None = None
) -> pa.Table:
    """Those that name an entity, and are not too long."""
    columns = {
        "name": name,
        "entity": entity,
        "source": np.full(len(name), source, np.int32),
        "links": np.full(len(name), links, np.int64),
        "prose_page": pa.nulls(len(name), pa.int64()) if prose_page is None else prose_page,
    }
    return pa.table(columns).filter((entity >= 0) & (pc.utf8_length(name).to_numpy() <= MAX_NAME_LENGTH))


def _merge(table: pa.Table) -> pa.Table:
    """One row for each name and entity."""
    entities, owner = np.unique(table["entity"].to_numpy(), return_inverse=True)
    source = table["source"].to_numpy()
    # A target without a page that only uncounted pages link to would give their answers away.
    known = np.bincount(owner, source & _PAGELESS_TITLE == 0) > 0
    table = table.set_column(2, "source", pa.array(source & ~_PAGELESS_TITLE)).filter(known[owner])
    by_source = table.group_by(["name", "entity", "source"], use_threads=False).aggregate(
        [("links", "sum"), ("prose_page", "count_distinct")]
    )
    merged = by_source.group_by(["name", "entity"], use_threads=False).aggregate(
        [("links_sum", "sum"), ("source", "sum"), ("prose_page_count_distinct", "sum")]
    )
    merged = merged.rename_columns(
        {"links_sum_sum": "links", "source_sum": "sources", "prose_page_count_distinct_sum": "prose_pages"}
    )
    owner = np.searchsorted(entities, merged["entity"].to_numpy())
    return merged.append_column("entity_links", pa.array(np.bincount(owner, merged["links"].to_numpy())[owner]))


def unknown_aliases(aliases: DataFrame, corpus: Corpus) -> int:
    """How many rows of `aliases` name no entity. They stay in that table, and give no name."""

    def unknown(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        titles = corpus.titles()
        return (batch.filter(titles.resolve_typed(batch["entity"].to_pylist()) < 0) for batch in batches)

    return map_batches(aliases.select("entity"), unknown, pa.schema([("entity", pa.string())])).count()
