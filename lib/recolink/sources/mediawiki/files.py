"""Finding the exports among a user's files, and reading one as a stream of records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pyarrow import fs

from recolink.errors import RecolinkError
from recolink.sources.archives import Member, files_at, is_archive, members_of_file
from recolink.sources.compression import compression_of
from recolink.sources.mediawiki.pages import PAGE_END
from recolink.sources.mediawiki.parts import CHECKSUMS, check_parts
from recolink.sources.mediawiki.site import Site
from recolink.sources.page_batches import MAX_PAGE_BYTES
from recolink.sources.page_props import check_wiki
from recolink.sources.streams import read_range
from recolink.storage import Location

_HEAD_BYTES = 1 << 17
_COMPANIONS = re.compile(r"-index\d*\.txt|-rss\.xml|-abstract\d*\.xml|-stub-|-pages-logging", re.IGNORECASE)
_DATE = re.compile(r"-(20\d\d)-?(\d\d)-?(\d\d)-")
_BZIP2_END = 0x177245385090


@dataclass(frozen=True)
class Dump:
    site: Site
    exports: dict[Location, fs.FileInfo]
    page_props: dict[Location, fs.FileInfo]

    @classmethod
    def find(cls, paths: Sequence[str], partial: bool = False) -> "Dump":
        """A file that is named on its own, or called XML, must be an export. A folder may hold anything else.

        No part may be missing, unless the dump is `partial` or only one export is given, by its own name.
        """
        sites: dict[Location, Site] = {}
        exports, page_props = {}, {}
        for path in map(Location.of, paths):
            for file, info in files_at([path]).items():
                if "page_props" in file.name.lower():
                    page_props[file] = info
                elif _COMPANIONS.search(file.name) or CHECKSUMS.search(file.name):
                    continue
                elif site := _read_site(file):
                    _check_end(file, info.size)
                    sites[file], exports[file] = site, info
                elif ".xml" in file.name.lower() or (file == path and len(paths) == 1):
                    raise RecolinkError(f"{file}: not a MediaWiki export (XML in UTF-8; plain, gz, bz2, xz or zst)")
        if not sites:
            raise RecolinkError(f"{', '.join(paths)}: no MediaWiki export here")
        (first, site), *others = sites.items()
        for file, other in others:
            if other.language != site.language:
                raise RecolinkError(
                    f"{file}: in '{other.language.code}', but {first.name} is in '{site.language.code}'; "
                    "a home holds one language"
                )
        if not partial and (others or first not in map(Location.of, paths)):
            check_parts(exports)
        for file in page_props:
            check_wiki(file, site.database)
        return cls(site, exports, page_props)

    @property
    def date(self) -> str | None:
        """As the names of the files give it."""
        try:
            found = [date(*map(int, match.groups())) for file in self.exports if (match := _DATE.search(file.name))]
        except ValueError:
            return None
        return max(found).isoformat() if found else None


def stream_records(file: Location) -> Iterator[tuple[str, bytes]]:
    """What stands before each `</page>` and after the last, with the name of its file."""
    for member in members_of_file(file):
        if not is_archive(file) or _is_export(member):
            yield from ((member.label, record) for record in _split(member))


def _split(member: Member) -> Iterator[bytes]:
    rest = b""
    while chunk := member.stream.read(4 << 20):
        *records, rest = (rest + chunk).split(PAGE_END)
        yield from records
        first, last = rest.find(b"<revision>"), rest.rfind(b"<revision>")
        if first < last and rest.find(b"<page>", first) < 0:  # A history can take gigabytes.
            rest = rest[:first] + rest[last:]
        if len(rest) > MAX_PAGE_BYTES + 2 * _HEAD_BYTES:  # Keep enough to reject it by name.
            rest = rest[: MAX_PAGE_BYTES + _HEAD_BYTES] + rest[-_HEAD_BYTES:]
    yield rest


def _is_export(member: Member) -> bool:
    return b"<mediawiki" in member.stream.peek()[:1000]


def _read_site(file: Location) -> Site | None:
    for member in members_of_file(file):
        if _is_export(member):
            return Site.read(member.stream.read(_HEAD_BYTES), member.label)
    return None


def _check_end(file: Location, size: int) -> None:
    """Refuse a cut-off download now, and not after hours of reading."""
    compression = compression_of(file)
    if is_archive(file) or compression not in (None, "bz2"):
        return
    tail = read_range(file, max(0, size - 4096), 4096)
    if compression:
        # The end of a stream is 48 fixed bits and a checksum of 32, padded to a whole byte.
        last = int.from_bytes(tail[-11:])
        is_whole = any(last >> (32 + padding) & (2**48 - 1) == _BZIP2_END for padding in range(8))
    else:
        is_whole = b"</mediawiki>" in tail
    if not is_whole:
        raise cut_off(str(file))


def cut_off(file: str) -> RecolinkError:
    return RecolinkError(f"{file}: cut off before the end of the export; download it again")
