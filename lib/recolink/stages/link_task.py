"""One task of `link`: read its files once, link them, and write a file for each table."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from recolink.errors import RecolinkError
from recolink.linking.limits import check_document
from recolink.linking.linker import Linker, shared_linker
from recolink.records import BATCH_CHARACTERS, Document, Reject
from recolink.settings.link import LinkSettings
from recolink.sources.document_rows import UnusableFileError
from recolink.sources.documents import BAD_SPAN, Reading, Record, read_documents
from recolink.sources.repeated_ids import IdCounts
from recolink.sources.streams import NetworkError, describe
from recolink.sources.warc import Skip
from recolink.stages.link_plan import Piece
from recolink.storage import Location
from recolink.tables.documents import document_rows, stored_documents
from recolink.tables.links import link_rows, source_rows
from recolink.tables.output import TABLES
from recolink.tables.output.journal import Done
from recolink.tables.output.parts import Part, PartWriter
from recolink.tables.rejects import unlinked_rows

log = logging.getLogger(__name__)
_BATCH_RECORDS = 2000
_SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True)
class Assignment:
    """What all the tasks of a run share."""

    settings: LinkSettings
    release: Location
    language: str
    work: Location


@dataclass
class Outcome:
    """Of one task, or of several added up. A piece that is neither done nor failed was not tried."""

    done: list[Done] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    failures: dict[str, RecolinkError] = field(default_factory=dict)
    """By file."""
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    examples: dict[str, Reject] = field(default_factory=dict)
    """The first reject for each reason."""
    ids: IdCounts = field(default_factory=IdCounts)
    weight: float = 0
    seconds: float = 0

    @property
    def read(self) -> int:
        return self.counts["linked"] + self.skipped.total() + self.rejected.total()

    @property
    def lost_the_network(self) -> bool:
        return any(isinstance(failure, NetworkError) for failure in self.failures.values())

    @property
    def unusable_files(self) -> set[str]:
        return {file for file, failure in self.failures.items() if isinstance(failure, UnusableFileError)}

    @property
    def bad_span(self) -> Reject | None:
        return self.examples.get(BAD_SPAN)

    def add(self, other: "Outcome") -> None:
        self.done += other.done
        self.parts += other.parts
        self.failures |= other.failures
        self.counts += other.counts
        self.skipped += other.skipped
        self.rejected += other.rejected
        self.examples = other.examples | self.examples
        self.ids.add(other.ids)
        self.weight += other.weight
        self.seconds += other.seconds


def run_task(assignment: Assignment, pieces: list[Piece]) -> Outcome:
    """A piece that fails leaves no rows. One that had given some makes the task start again without it."""
    linker = shared_linker(assignment.release)
    linker.link("")  # Loads the kernels, which would distort the seconds that a sample is projected from.
    failures: dict[str, RecolinkError] = {}
    while True:
        writer = _TaskWriter(assignment, linker)
        try:
            if _link_pieces(assignment, pieces, writer, failures):
                return writer.finish(failures)
        finally:
            writer.abandon()
        if any(isinstance(failure, NetworkError) for failure in failures.values()):
            return Outcome(failures=failures)


def _link_pieces(
    assignment: Assignment, pieces: list[Piece], writer: "_TaskWriter", failures: dict[str, RecolinkError]
) -> bool:
    """Whether the writer holds whole pieces only."""
    for piece in pieces:
        if (file := str(piece.file.location)) in failures:
            continue
        began = False
        try:
            for record in _records(assignment, piece):
                began = True
                writer.add(record)
        except RecolinkError as failure:
            failures[file] = failure
            if began or isinstance(failure, NetworkError):
                return not began
        else:
            writer.outcome.done.append(piece.done)
            writer.outcome.weight += piece.weight
    return True


def _records(assignment: Assignment, piece: Piece) -> Iterator[Record]:
    settings, file = assignment.settings, piece.file
    if settings.relink:
        yield from stored_documents(file, piece.share)
        return
    language = None if settings.any_language else assignment.language
    reading = Reading(settings.id_column, settings.text_column, language, settings.base_uri)
    yield from read_documents(file, reading, piece.share)
    if file.version and not file.table and describe(file.location)[1] != file.version:
        raise RecolinkError(f"{file.location}: changed while it was being linked")


class _TaskWriter:
    """Gathers records into batches of the size that the linker is quickest on."""

    def __init__(self, assignment: Assignment, linker: Linker) -> None:
        self.outcome = Outcome()
        self._settings = assignment.settings
        self._linker = linker
        self._writers = {table: PartWriter(assignment.work, table, self._settings.format) for table in TABLES}
        self._documents: list[Document] = []
        self._unlinked: dict[str, list[Reject | Skip]] = {"rejects": [], "skipped": []}
        self._characters = self._waiting = 0
        self._started = self._reported = time.monotonic()

    def add(self, record: Record) -> None:
        if isinstance(record, Document):
            try:
                check_document(record.text, record.mentions)
            except RecolinkError as error:
                if self._settings.relink:
                    raise
                record = Reject(record.file or "", f"document {record.id}", "past a limit", str(error))
        if isinstance(record, Document):
            self._documents.append(record)
            self._characters += len(record.text)
        elif isinstance(record, Skip):
            self._unlinked["skipped"].append(record)
            self.outcome.skipped[record.reason] += 1
        else:
            self._unlinked["rejects"].append(record)
            self.outcome.rejected[record.reason] += 1
            self.outcome.examples.setdefault(record.reason, record)
        self._waiting += 1
        if self._characters >= BATCH_CHARACTERS or self._waiting >= _BATCH_RECORDS:
            self._flush()

    def finish(self, failures: dict[str, RecolinkError]) -> Outcome:
        self._flush()
        self.outcome.parts = [part for writer in self._writers.values() if (part := writer.finish())]
        self.outcome.failures = failures
        self.outcome.seconds = time.monotonic() - self._started
        return self.outcome

    def abandon(self) -> None:
        for writer in self._writers.values():
            writer.abandon()

    def _flush(self) -> None:
        if documents := self._documents:
            texts, spans = [one.text for one in documents], [one.mentions for one in documents]
            found = self._linker.link_batch(texts, spans, self._settings.min_confidence, self._settings.own_only)
            sources, release = source_rows(documents), self._linker.release_id
            self._writers["links"].write(link_rows(sources, found, release))
            if not self._settings.relink:
                self._writers["documents"].write(document_rows(sources, documents, release, self._settings.keep_text))
            self.outcome.ids.count(one.id for one in documents if one.fetch_time is None)  # A crawl's are unique.
            named = len(found) - found["entity"].null_count
            self.outcome.counts.update(linked=len(documents), mentions=len(found), links=named)
        for table, records in self._unlinked.items():
            if records:
                self._writers[table].write(unlinked_rows(records, TABLES[table]))
                records.clear()
        self._documents, self._characters, self._waiting = [], 0, 0
        if (now := time.monotonic()) > self._reported + _SECONDS_BETWEEN_LINES:
            self._reported, read = now, self.outcome.read
            log.info("link: %s pages into this task, %.0f a second", f"{read:,}", read / (now - self._started))
