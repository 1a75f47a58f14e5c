"""The `links` table of an output: a row for each mention."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import pyarrow as pa

from recolink.linking.linker import LINKS_SCHEMA
from recolink.records import Document

FETCH_TIME = pa.timestamp("us", "UTC")
LINK_FIELDS = LINKS_SCHEMA.remove(0).append(pa.field("release", pa.string()))
SOURCE_FIELDS = pa.schema(
    {"url": pa.string(), "host": pa.string(), "fetch_time": FETCH_TIME, "file": pa.string(), "offset": pa.int64()}
)
LINKS = pa.schema([("doc_id", pa.string()), *LINK_FIELDS, *SOURCE_FIELDS])


def link_rows(sources: pa.Table, found: pa.Table, release: str) -> pa.Table:
    """From what `Linker.link_batch` found in the documents of these `source_rows`."""
    return beside_links(sources, found, release).select(LINKS.names)


def beside_links(rows: pa.Table, found: pa.Table, release: str) -> pa.Table:
    """Each link, after the columns of its document's row."""
    links = found.append_column("release", pa.repeat(release, len(found))).select(LINK_FIELDS.names).cast(LINK_FIELDS)
    columns = [*rows.take(found["document"]).columns, *links.columns]
    return pa.table(columns, schema=pa.schema([*rows.schema, *LINK_FIELDS]))


def source_rows(documents: Sequence[Document]) -> pa.Table:
    rows = [(one.id, one.url, _host(one.url), one.fetch_time, one.file, one.offset) for one in documents]
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=SOURCE_FIELDS.insert(0, LINKS.field("doc_id")))


def _host(url: str | None) -> str | None:
    try:
        return urlsplit(url).hostname if url else None
    except ValueError:
        return None
