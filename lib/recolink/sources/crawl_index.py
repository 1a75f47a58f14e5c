"""The WARC records that the rows of an index point at."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from recolink.records import Reject
from recolink.sources import warc
from recolink.sources.delimited import Column
from recolink.sources.document_files import InputFile, resolve_name
from recolink.sources.document_rows import Row, read_rows, whole_number
from recolink.sources.shares import Share

INDEX_COLUMNS = (
    Column("warc_filename", ("filename",)),
    Column("warc_record_offset", ("offset",)),
    Column("warc_record_length", ("length",)),
)
_FETCHES_AT_ONCE = 4


def read_selected(index: InputFile, share: Share, base_uri: str | None) -> Iterator[warc.Found]:
    with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
        ahead: deque[Future[warc.Found]] = deque()
        for row in read_rows(index, INDEX_COLUMNS, share):
            ahead.append(pool.submit(_fetch, row, index, base_uri))
            if len(ahead) > _FETCHES_AT_ONCE:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def _fetch(row: Row | Reject, index: InputFile, base_uri: str | None) -> warc.Found:
    if isinstance(row, Reject):
        return row
    name, *numbers = (row.values.get(column.name) for column in INDEX_COLUMNS)
    try:
        offset, length = map(whole_number, numbers)
    except ValueError:
        offset = length = -1
    if not name or not isinstance(name, str) or not 0 <= offset < 1 << 62 or length <= 0:
        return Reject(str(index.location), row.position, "bad index row", "needs a file, an offset and a length")
    return warc.read_page_at(resolve_name(name.strip(), index.location, base_uri), offset, length)
