"""Documents from crawls, tables and plain files."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from recolink.errors import RecolinkError
from recolink.records import Document, Reject, Span
from recolink.sources import warc
from recolink.sources.compression import DAMAGE
from recolink.sources.crawl_index import INDEX_COLUMNS, read_selected
from recolink.sources.delimited import Column
from recolink.sources.document_files import InputFile
from recolink.sources.document_rows import Row, UnusableFileError, check_columns, read_rows, whole_number
from recolink.sources.lines import NOT_UTF8, SAVE_AS_UTF8
from recolink.sources.shares import WHOLE, Share
from recolink.sources.streams import open_decompressed
from recolink.sources.warc import Skip, WebPage
from recolink.sources.web_text import MAX_PAGE_BYTES, decode, is_in_language, main_text

BAD_SPAN = "bad span"
Record = Document | Reject | Skip

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Reading:
    """How to read. With a `language`, crawled pages in others are skipped."""

    id_column: str = "id"
    text_column: str = "text"
    language: str | None = None
    base_uri: str | None = None


def read_documents(file: InputFile, reading: Reading | None = None, share: Share = WHOLE) -> Iterator[Record]:
    """One item for each record of a file from `find_files`. A file that cannot be fetched raises RecolinkError."""
    reading = reading or Reading()
    if file.kind in ("warc", "wet"):
        yield from (_crawled(found, reading.language) for found in warc.read_pages(file.location, share))
    elif file.kind in ("html", "text"):
        yield _single(file)
    else:
        yield from _table(file, reading, share)


def spans_of(mentions: Any, text: str) -> list[Span] | None:
    """From `[{"start": 0, "end": 5}]` or `[[0, 5]]`, which a CSV cell holds as JSON. Each span counts once."""
    if mentions is None or mentions == "":
        return None
    try:
        listed = json.loads(mentions) if isinstance(mentions, str) else mentions
        pairs = [(one["start"], one["end"]) if isinstance(one, dict) else one for one in listed]
        spans = list(dict.fromkeys((whole_number(start), whole_number(end)) for start, end in pairs))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise RecolinkError('mentions must be a list such as [{"start": 0, "end": 5}]') from None
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            problem = "empty" if 0 <= end <= start <= len(text) else f"outside its text of {len(text)} characters"
            raise RecolinkError(f"the span {start}-{end} is {problem}")
    return spans


def _crawled(found: warc.Found, language: str | None) -> Record:
    if not isinstance(found, WebPage):
        return found
    position = f"byte {found.offset}"
    try:
        text = main_text(found.content) if found.is_html else found.content
    except RecolinkError as error:
        return Reject(found.file, position, "page too complex", f"{error}: {found.url}")
    if not text.strip():
        return Skip(found.file, position, "no main text", found.url)
    if language and not is_in_language(text, language):
        return Skip(found.file, position, "other language", found.url)
    return Document(found.id, text, None, found.url or None, found.fetch_time, found.file, found.offset)


def _single(file: InputFile) -> Record:
    name = str(file.location)
    try:
        with open_decompressed(file.location) as stream:
            data = stream.read(MAX_PAGE_BYTES + 1)
    except DAMAGE as error:
        return Reject(name, "", "damaged file", str(error))
    if len(data) > MAX_PAGE_BYTES:
        return Reject(name, "", "page too large", f"over {MAX_PAGE_BYTES:,} bytes")
    try:
        if file.kind == "html":
            return Document(name, main_text(decode(data), or_all=True), file=name, offset=0)
        return Document(name, re.sub(r"\r\n?", "\n", data.decode("utf-8-sig")), file=name, offset=0)
    except UnicodeDecodeError:
        return Reject(name, "", NOT_UTF8, SAVE_AS_UTF8)
    except RecolinkError as error:
        return Reject(name, "", "page too complex", str(error))


def _table(file: InputFile, reading: Reading, share: Share) -> Iterator[Record]:
    """Its rows hold text, or else point at WARC records."""
    optional = (Column(name, required=False, verbatim=True) for name in (reading.id_column, "mentions", "url"))
    columns = (Column(reading.text_column, verbatim=True), *optional)
    try:
        check_columns(file, columns)
    except UnusableFileError as no_text:
        try:
            check_columns(file, INDEX_COLUMNS)
        except UnusableFileError:
            raise no_text from None
        yield from (_crawled(found, reading.language) for found in read_selected(file, share, reading.base_uri))
    else:
        for row in read_rows(file, columns, share):
            yield _tabled(row, str(file.location), reading) if isinstance(row, Row) else row


def _tabled(row: Row, file: str, reading: Reading) -> Record:
    given_id, text, url = map(row.values.get, (reading.id_column, reading.text_column, "url"))
    if isinstance(given_id, float) and given_id.is_integer():
        given_id = int(given_id)
    name = f"{file}#{row.offset}" if given_id in (None, "") else _storable(str(given_id))
    if not isinstance(text, str):
        return Reject(file, row.position, "no text", f"document {name}: '{reading.text_column}' is not a string")
    try:
        spans = spans_of(row.values.get("mentions"), text)
    except RecolinkError as error:
        return Reject(file, row.position, BAD_SPAN, f"document {name}: {error}")
    url = _storable(url.strip()) if url and isinstance(url, str) else None
    return Document(name, _storable(text), spans, url, file=file, offset=row.offset)


def _storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot. One mark in its place keeps the offsets."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
