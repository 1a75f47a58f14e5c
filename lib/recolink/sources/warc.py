"""The pages of WARC and WET files. A damaged record costs that record alone."""

import io
import zlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, BinaryIO, NamedTuple

from fastwarc.stream_io import BrotliReader, ChunkedReader, GzipReader, ZstdReader
from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from recolink.records import Reject
from recolink.sources import warc_recovery
from recolink.sources.compression import DAMAGE, DECOMPRESSORS, compression_of
from recolink.sources.shares import WHOLE, Share
from recolink.sources.streams import open_input, read_range
from recolink.sources.web_text import MAX_PAGE_BYTES, decode
from recolink.storage import Location

_PAGE_RECORDS = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_DECODERS: dict[str, Callable[[BinaryIO], Any]] = {
    "gzip": GzipReader,
    "x-gzip": GzipReader,
    "br": BrotliReader,
    "zstd": ZstdReader,
    "deflate": lambda stream: io.BytesIO(_inflate(stream.read())),
}


@dataclass(slots=True)
class WebPage:
    """A crawled page, decoded. `content` is its HTML, or plain text."""

    id: str
    url: str
    fetch_time: datetime | None
    content: str
    is_html: bool
    file: str
    offset: int


class Skip(NamedTuple):
    """A sound record that is not for linking, such as an image or a page in another language."""

    file: str
    position: str
    reason: str
    url: str | None = None


Found = WebPage | Reject | Skip


def read_pages(file: Location, share: Share = WHOLE) -> Iterator[Found]:
    """One item for each response, resource, conversion or revisit record, and for each damaged stretch."""
    with open_input(file) as stream:
        # Where each record is compressed apart, FastWARC decompresses, and offsets count the bytes of the file.
        compression = compression_of(file)
        if compression in ("bz2", "xz") or warc_recovery.is_gzipped_whole(stream):
            stream, compression = DECOMPRESSORS[compression or "gz"](stream), None
            start, end = (None if share.number else 0), None
        else:
            start, end = _bounds(stream, share, compression)
        while start is not None and (end is None or start < end):
            start = yield from _read_until_damage(_Window(stream, start, end), str(file), compression)


def read_page_at(file: Location, offset: int, length: int) -> Found:
    """The one record that an index points at."""
    position = f"byte {offset}"
    if length > 2 * MAX_PAGE_BYTES:
        return Reject(str(file), position, "page too large", f"{length:,} bytes")
    data = read_range(file, offset, length)
    try:
        for record in ArchiveIterator(io.BytesIO(data), parse_http=False):
            return _page(record, str(file), offset) or Skip(str(file), position, "not a page")
        cause = "no record here"
    except DAMAGE as error:
        cause = str(error)
    return Reject(str(file), position, "damaged record", cause)


def _bounds(stream: BinaryIO, share: Share, compression: str | None) -> tuple[int | None, int | None]:
    """The first record of this share and of the next. None is the end of the file."""
    if share == WHOLE:
        return 0, None
    start, end = share.bounds(stream.seek(0, io.SEEK_END))
    return (
        warc_recovery.find_record(stream, max(start, 1), compression) if share.number else 0,
        warc_recovery.find_record(stream, max(end, 1), compression),
    )


def _read_until_damage(window: "_Window", file: str, compression: str | None) -> Generator[Found, None, int | None]:
    """Read to the end of the window or the first damage, and return where to go on."""
    stream, start = window.stream, window.start
    # A record's checksum and length are proven only by reaching the next, so each page is held back until then.
    held: Found | None = None
    position, whole, cause = start, False, None
    try:
        stream.seek(start)
        for record in ArchiveIterator(window, parse_http=False):
            if held:
                yield held
            held, position, whole = None, start + record.stream_pos, False
            held, whole = _page(record, file, position), True
    except DAMAGE as error:
        cause = str(error)
    # FastWARC takes a cut-off gzip member for the end of the file, so the last record is checked even without an error.
    verdict = warc_recovery.check_record(stream, position)
    if whole and not verdict.damaged:
        if held:
            yield held
        if verdict.end is not None:
            return verdict.end
        if cause is None:
            return None
    elif cause is None and not whole and warc_recovery.is_blank(stream, start):
        return None
    yield Reject(file, f"byte {position}", "damaged record", cause or "cut off")
    return warc_recovery.find_record(stream, position + 1, compression)


@dataclass
class _Window:
    """A stretch of a stream, which FastWARC cannot close."""

    stream: BinaryIO
    start: int
    end: int | None

    def read(self, size: int = 1 << 16) -> bytes:
        return self.stream.read(size if self.end is None else max(0, min(size, self.end - self.stream.tell())))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.stream.seek(offset + (self.start if whence == io.SEEK_SET else 0), whence) - self.start

    def tell(self) -> int:
        return self.stream.tell() - self.start

    def close(self) -> None:
        pass


def _page(record: WarcRecord, file: str, offset: int) -> Found | None:
    url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
    position = f"byte {offset}"
    if record.record_type == WarcRecordType.revisit:
        return Skip(file, position, "revisit", url)
    if record.record_type not in _PAGE_RECORDS or url.startswith(("metadata:", "dns:")):
        return None
    headers = record.headers
    if record.is_http:
        record.parse_http(auto_decode="none", quirks_mode=True, max_header_len=1 << 20)
        headers = record.http_headers
        if (headers.status_code or 200) // 100 != 2:
            return Skip(file, position, "error or redirect", url)
    media_type = (headers.get("Content-Type") or "").lower().partition(";")[0].strip()
    media_type = media_type or record.headers.get("WARC-Identified-Payload-Type") or "text/html"
    if media_type not in (*_HTML_TYPES, "text/plain"):
        return Skip(file, position, "not text", url)
    length = record.content_length
    if length > MAX_PAGE_BYTES:
        return Reject(file, position, "page too large", f"{length:,} bytes: {url}")
    body = record.reader.read()
    if len(body) < length:
        raise EOFError("cut off")
    try:
        body = _unwrap(body, headers.get("Transfer-Encoding") or "", headers.get("Content-Encoding") or "")
    except DAMAGE as error:
        return Reject(file, position, "damaged body", f"{error}: {url}")
    if len(body) > MAX_PAGE_BYTES:
        return Reject(file, position, "page too large", f"over {MAX_PAGE_BYTES:,} bytes once decompressed: {url}")
    content = decode(body, headers.get("Content-Type"))
    if "\0" in content[:1024] or content.startswith("%PDF-"):
        return Skip(file, position, "not text", url)
    record_id = record.record_id or f"{file}#{offset}"
    return WebPage(record_id, url, _fetch_time(record), content, media_type in _HTML_TYPES, file, offset)


def _unwrap(body: bytes, transfer_encoding: str, content_encoding: str) -> bytes:
    """Undo HTTP's encodings. Some crawlers have done so already, and kept the headers."""
    if "chunked" in transfer_encoding.lower() and body[:16].split(b"\r\n")[0].partition(b";")[0].strip().isalnum():
        body = ChunkedReader(io.BytesIO(body)).read()
    if (decoder := _DECODERS.get(content_encoding.strip().lower())) and body:
        try:
            reader, parts, size = decoder(io.BytesIO(body)), [], 0
            while size <= MAX_PAGE_BYTES and (part := reader.read(1 << 20)):
                parts.append(part)
                size += len(part)
            return b"".join(parts)
        except DAMAGE:
            if not body.lstrip().startswith(b"<"):
                raise
    return body


def _inflate(data: bytes) -> bytes:
    """Servers send `deflate` both with zlib's header and without."""
    has_header = data[0] & 15 == 8 and int.from_bytes(data[:2]) % 31 == 0
    return zlib.decompressobj(15 if has_header else -15).decompress(data, MAX_PAGE_BYTES + 1)


def _fetch_time(record: WarcRecord) -> datetime | None:
    try:
        return record.record_date
    except ValueError:
        return None
