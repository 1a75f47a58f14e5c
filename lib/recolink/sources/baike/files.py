"""The entries in a task's part of a file."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources import warc
from recolink.sources.archives import Member, is_archive, members_of_file
from recolink.sources.baike.entries import Entry
from recolink.sources.baike.forms import Form, form_of
from recolink.sources.baike.html_pages import read_page
from recolink.sources.baike.json_records import entry_of_record
from recolink.sources.baike.tasks import Part
from recolink.sources.baike.triple_rows import read_triples
from recolink.sources.delimited import Layout
from recolink.sources.json_values import CUT_OFF, parse_line, read_items
from recolink.sources.lines import Line, read_lines, read_share
from recolink.sources.page_batches import MAX_PAGE_BYTES
from recolink.sources.streams import describe, open_input
from recolink.sources.web_text import decode
from recolink.storage import Location


def read_part(part: Part) -> Iterator[Entry | Reject]:
    if part.line_form:
        with open_input(part.file) as stream:
            lines = read_share(stream, MAX_PAGE_BYTES, part.share, describe(part.file)[0] or 0)
            yield from _read_lines(lines, part.line_form, str(part.file))
        return
    for member in islice(members_of_file(part.file), part.share.number, None, part.share.of):
        form = form_of(member)
        if form == "warc" and not is_archive(part.file):
            yield from _read_warc(part.file)
        elif form in ("warc", "unknown"):
            yield Reject(member.label, "", "WARC inside an archive" if form == "warc" else "not a known form")
        elif form == "html":
            html = member.stream.read(MAX_PAGE_BYTES + 1)
            too_large = len(html) > MAX_PAGE_BYTES
            yield Reject(member.label, "", "page too large") if too_large else read_page(decode(html), member.label)
        elif form == "json":
            yield from _read_array(member)
        else:
            yield from _read_lines(read_lines(member.stream, MAX_PAGE_BYTES), form, member.label)


def _read_lines(lines: Iterable[Line], form: Form, file: str) -> Iterator[Entry | Reject]:
    if isinstance(form, Layout):
        yield from read_triples(lines, form, file)
        return
    for offset, text, problem in lines:
        if (text := text.strip().strip("[],")) or problem:
            position = f"byte {offset}"
            yield _entry(parse_line((offset, text, problem), file, position), file, position)


def _read_array(member: Member) -> Iterator[Entry | Reject]:
    for position, value in read_items(member.stream, member.label, MAX_PAGE_BYTES):
        if isinstance(value, Reject) and value.reason != CUT_OFF:  # One reject would stand for any number of entries.
            raise RecolinkError(": ".join(value))
        yield _entry(value, member.label, position)


def _entry(value: Any, file: str, position: str) -> Entry | Reject:
    if isinstance(value, dict) and (entry := entry_of_record(value)).name:
        return entry
    return value if isinstance(value, Reject) else Reject(file, position, "no title", ascii(value)[:1000])


def _read_warc(file: Location) -> Iterator[Entry | Reject]:
    for found in warc.read_pages(file):
        if isinstance(found, warc.WebPage):
            yield read_page(found.content, found.file, f"byte {found.offset}")
        else:
            yield Reject(*found[:3], found[3] or "")
