"""Finding and downloading Wikimedia's monthly exports."""

import hashlib
import logging
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from recolink.errors import RecolinkError
from recolink.release.home import FORMAT_VERSION, Home
from recolink.release.lock import exclusive
from recolink.settings.fetch import FetchSettings
from recolink.sources.http import NotFoundError
from recolink.sources.streams import open_input
from recolink.storage import Location, cache_folder

log = logging.getLogger(__name__)
_CONNECTIONS = 2
_MONTHS_SEARCHED = 12
_LARGEST_LISTING = 16 << 20
# No slash in a name, so that a listing cannot make us write outside the dump's folder.
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{40}|[0-9a-f]{64}) [ *](?:\./)?(\w[\w.-]*)\r?$", re.MULTILINE)


class _Download(NamedTuple):
    url: Location
    checksum: str


def finished_date(settings: FetchSettings) -> date | None:
    """The date of the export that the settings ask for, if Wikimedia has finished it."""
    months = [datetime.now(UTC).date().replace(day=1)]
    while len(months) < _MONTHS_SEARCHED:
        months.append((months[-1] - timedelta(days=1)).replace(day=1))
    return next((day for day in ([settings.date] if settings.date else months) if _parts(settings, day)), None)


def fetch(settings: FetchSettings, home: Home) -> date:
    """Download an export into the home, unless it is there, and return its date."""
    if not settings.wiki:
        raise RecolinkError("no wiki: give --wiki, such as enwiki")
    if settings.date and settings.date in fetched_dates(settings.wiki, home):
        return settings.date
    if not (day := finished_date(settings)):
        when = f"for {settings.date}" if settings.date else f"in the last {_MONTHS_SEARCHED} months"
        raise RecolinkError(f"{_exports(settings)}: no finished export {when}")
    with exclusive(home.folder):
        if day not in fetched_dates(settings.wiki, home):
            parts = _parts(settings, day)
            downloads = [*parts, *_page_props(settings, day)]
            folder = home.dumps(settings.wiki) / day.isoformat()
            pool = ThreadPoolExecutor(_CONNECTIONS)
            try:
                list(pool.map(lambda download: _save(download, folder / "files"), downloads))
            finally:
                pool.shutdown(cancel_futures=True)
            listing = "".join(f"{part.checksum}  {part.url.name}\n" for part in parts)
            (folder / "files/SHA256SUMS").write_bytes(listing.encode())  # By which a build knows that it has them all.
            checksums = {download.url.name: download.checksum for download in downloads}
            (folder / "fetched.json").write_json({"format": FORMAT_VERSION, "checksums": checksums})
    return day


def fetched_dates(wiki: str, home: Home) -> list[date]:
    """The exports that the home holds whole, oldest first."""
    return [date.fromisoformat(day.name) for day in home.dumps(wiki).list() if (day / "fetched.json").exists()]


def fetched_files(settings: FetchSettings, home: Home) -> Location:
    """The folder of the export that the settings ask for, by default the newest that the home holds."""
    wiki = str(settings.wiki)
    days = [day for day in fetched_dates(wiki, home) if settings.date in (None, day)]
    if not days:
        raise RecolinkError(f"{home.dumps(wiki)}: {settings.date or 'nothing'} is not fetched; run `recolink fetch`")
    return home.dumps(wiki) / days[-1].isoformat() / "files"


def _exports(settings: FetchSettings) -> Location:
    return Location.of(settings.mirror) / f"other/mediawiki_content_current/{settings.wiki}"


def _parts(settings: FetchSettings, day: date) -> list[_Download]:
    """Wikimedia writes the checksums last, so an export that has them is finished."""
    return _listed(_exports(settings) / f"{day}/xml/bzip2/SHA256SUMS", ".xml.bz2")


def _page_props(settings: FetchSettings, day: date) -> list[_Download]:
    listing = Location.of(settings.mirror) / f"{settings.wiki}/{day:%Y%m%d}/{settings.wiki}-{day:%Y%m%d}-sha1sums.txt"
    found = _listed(listing, "-page_props.sql.gz")
    if not found:
        log.warning("%s lists no page_props, so entities will have no QID", listing)
    return found


def _listed(listing: Location, ending: str) -> list[_Download]:
    try:
        with open_input(listing) as stream:
            text = stream.read(_LARGEST_LISTING).decode(errors="replace")
    except NotFoundError:
        return []
    lines = _CHECKSUM_LINE.findall(text)
    return [_Download(listing.parent / name, checksum) for checksum, name in lines if name.endswith(ending)]


def _save(download: _Download, folder: Location) -> None:
    """A file gets its name only once its checksum is right. Until then it is on a local disk, so it can resume."""
    target = folder / download.url.name
    if target.exists():
        return
    drafts = Path(folder.parent.uri) if folder.is_local else cache_folder() / "downloads"
    drafts.mkdir(parents=True, exist_ok=True)
    draft = drafts / f"{download.checksum}.part"
    for _ in range(2):  # The bytes that an earlier run left may be the bad ones.
        log.info("Downloading %s", download.url.name)
        with draft.open("a+b") as file, open_input(download.url) as stream:
            stream.seek(file.tell())
            shutil.copyfileobj(stream, file)
            file.seek(0)
            found = hashlib.file_digest(file, "sha1" if len(download.checksum) == 40 else "sha256").hexdigest()
        if found == download.checksum:
            return Location.of(draft).move_to(target)
        draft.unlink()
    raise RecolinkError(f"{download.url}: wrong checksum, twice; try another mirror")
