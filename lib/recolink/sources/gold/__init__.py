"""Labelled documents: AIDA's TSV, WNED folders, JSON Lines and ELEVANT's JSON Lines, told apart by their content."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.archives import Member, members
from recolink.sources.gold.aida import DOCUMENT_START, Part, part_of, read_aida
from recolink.sources.gold.annotations import AnnotatedDocument
from recolink.sources.gold.json_lines import read_json
from recolink.sources.gold.wned import TEXT_FOLDER, read_wned
from recolink.sources.lines import NOT_UTF8, SAVE_AS_UTF8
from recolink.storage import Location

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 512 << 20
_EXPECTED = "expected AIDA's TSV, a WNED folder or JSON Lines"


def read_gold(paths: Sequence[str], part: Part, only_part: bool = False) -> Iterator[AnnotatedDocument]:
    """The documents at these paths. What cannot be used is counted in the log, by reason.

    A file with AIDA's parts gives the one asked for. Any other is given whole, or not at all with `only_part`.
    """
    for path in paths:
        documents, rejects = read_gold_path(path, part, only_part)
        if rejects and not only_part:
            log.warning("%s: skipped %s", path, describe_rejects(rejects))
        yield from documents


def read_gold_path(path: str, part: Part, only_part: bool = False) -> tuple[list[AnnotatedDocument], list[Reject]]:
    """Of one file, folder, glob or archive: the documents, and the records that could not be used."""
    records = list(_records(Location.of(path), part, only_part))
    documents = [record for record in records if not isinstance(record, Reject)]
    rejects = [record for record in records if isinstance(record, Reject)]
    if not only_part and not any(document.mentions for document in documents):
        raise RecolinkError(f"{path}: no labelled mentions; {describe_rejects(rejects) or _EXPECTED}")
    return documents, rejects


def describe_rejects(rejects: Sequence[Reject]) -> str:
    """Each reason with its count and its first case."""
    first = {reject.reason: reject for reject in reversed(rejects)}

    def case(reject: Reject) -> str:
        return ", ".join(filter(None, (reject.file.rpartition("/")[2], reject.position, reject.detail)))

    counts = Counter(reject.reason for reject in rejects).most_common()
    return "; ".join(f"{count:,} × {reason} ({case(first[reason])})" for reason, count in counts)


def _records(path: Location, part: Part, only_part: bool) -> Iterator[AnnotatedDocument | Reject]:
    # An archive may hold a listing before its texts or after them.
    listings: list[tuple[str, str, str]] = []
    texts: dict[str, dict[str, bytes]] = defaultdict(dict)
    for member in _members(path):
        folder, _, name = member.label.replace("!" + member.name, "/" + member.name).rpartition("/")
        data = member.read(MAX_FILE_BYTES)
        if folder.endswith("/" + TEXT_FOLDER):
            texts[folder][name] = data
            continue
        try:
            content = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            yield Reject(member.label, "", NOT_UTF8, SAVE_AS_UTF8)
            continue
        if DOCUMENT_START.search(content, 0, 10_000):
            yield from _one_part(member.label, list(read_aida(member.label, content)), part, only_part)
        elif only_part:
            continue
        elif content.lstrip().startswith("<"):
            listings.append((member.label, content, f"{folder}/{TEXT_FOLDER}"))
        elif content.lstrip().startswith(("{", "[")) or member.name.lower().endswith((".json", ".jsonl")):
            yield from read_json(member.label, data)
        else:
            yield Reject(member.label, "", "not a gold file", _EXPECTED)
    for label, content, folder in listings:
        yield from read_wned(label, content, texts[folder])


def _members(path: Location) -> Iterator[Member]:
    yield from members(path)
    if path.name.lower().endswith(".xml") and (beside := path.parent / TEXT_FOLDER).exists():
        yield from members(beside)


def _one_part(
    file: str, records: list[AnnotatedDocument | Reject], part: Part, only_part: bool
) -> Iterator[AnnotatedDocument | Reject]:
    parts = {part_of(record.id) for record in records if not isinstance(record, Reject)}
    if part == "train" and "train" not in parts:
        yield Reject(file, "", "AIDA's test parts are not for training")
    elif len(parts) > 1 or only_part:
        if len(parts) > 1:
            log.info("%s: reading its part %s", file, part)
        yield from (record for record in records if isinstance(record, Reject) or part_of(record.id) == part)
    else:
        yield from records
