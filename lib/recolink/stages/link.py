"""Linking crawls and documents into an output folder, each input exactly once."""

import logging
from contextlib import closing

from recolink.errors import RecolinkError
from recolink.release.home import Home
from recolink.release.lock import exclusive
from recolink.release.manifest import Manifest
from recolink.release.pins import pin, unpin
from recolink.settings import Settings
from recolink.sources.document_files import find_files
from recolink.stages.job import Counts
from recolink.stages.link_plan import Piece, pieces_left, sample_of, total_weight, whole_pieces
from recolink.stages.link_report import Report
from recolink.stages.link_runners import run_batches
from recolink.stages.link_task import Assignment, Outcome
from recolink.storage import Location
from recolink.tables.output import TABLES
from recolink.tables.output.folder import CHOOSE_THE_LINKS, Output, Run
from recolink.tables.output.journal import Journal
from recolink.text.language import language_of

log = logging.getLogger(__name__)
_SHAPE_THE_ROWS = {"format", "id_column", "text_column", "any_language", "keep_text", *CHOOSE_THE_LINKS}


def link(settings: Settings) -> Counts:
    """Link what `settings.link.output` still lacks of `settings.link.input`."""
    options, home = settings.link, Home.at(settings.home)
    if not options.output:
        raise RecolinkError("no output: give --output, or set link.output")
    if not options.input and not options.relink:
        raise RecolinkError("no input: give --input, or set link.input")
    if options.relink and options.sample:
        raise RecolinkError("--relink replaces all links, so it cannot take a --sample")
    folder = Location.of(options.output)
    manifest = Manifest.read(home.release())
    if options.own_only and not manifest.settings["own"]["entities"]:
        raise RecolinkError(f"--own-only: release {manifest.id} has no own entities; give them to `train --entities`")
    language = language_of(manifest.language).code
    with exclusive(folder):
        output = Output(folder, options.model_dump(include=_SHAPE_THE_ROWS) | {"language": language})
        try:
            return (_relink if options.relink else _link_new)(settings, home, output)
        finally:
            if not output.unfinished_run():
                unpin(home, folder)


def _link_new(settings: Settings, home: Home, output: Output) -> Counts:
    options, begun = settings.link, output.unfinished_run()
    if begun and begun.relink:
        raise RecolinkError(f"{output.folder}: a relink is unfinished; give --relink to finish it first")
    output.check_settings(output.journal)
    files = find_files(options.input, options.base_uri, _our_folders(options.input, home, output))
    if not files and not output.journal.batches:
        raise RecolinkError(f"{', '.join(options.input)}: no files to link")
    left = pieces_left(files, output.journal, options)
    whole = whole_pieces(files, options)
    pieces = sample_of(whole, options.sample, left) if options.sample else left
    if begun and options.sample and not begun.sample:
        raise RecolinkError(f"{output.folder}: a run is unfinished; finish it without --sample")
    report = Report(pieces, len(files) - len({piece.file.location for piece in left}), first=not output.journal.batches)
    current = home.release().name
    finished = True
    if begun and begun.release != current:
        promised = set(begun.files)
        log.info("link: resuming on release %s", begun.release)
        resumed = [piece for piece in pieces if piece.done.file in promised]
        pieces = [piece for piece in pieces if piece.done.file not in promised]
        finished = _run(begun, resumed, settings, home, output, output.journal, report)
    if finished:
        run = Run(current, sorted({piece.done.file for piece in pieces}), sample=bool(options.sample))
        if _run(run, pieces, settings, home, output, output.journal, report):
            output.end_run()
    return report.close(total_weight(whole) if options.sample else None)


def _our_folders(inputs: list[str], home: Home, output: Output) -> list[Location]:
    """What is never input. The user's files may lie inside the home or the output folder, or around them."""
    in_home = any(f"{Location.of(path)}/".startswith(f"{home.folder}/") for path in inputs)
    of_home = [home.folder / name for name in ("builds", "releases", "own", "pins")] if in_home else [home.folder]
    return [*of_home, *(output.folder / name for name in (*TABLES, "_state", "_lock"))]


def _relink(settings: Settings, home: Home, output: Output) -> Counts:
    begun = output.unfinished_run()
    if begun and not begun.relink:
        raise RecolinkError(f"{output.folder}: a run is unfinished; finish it without --relink first")
    if not output.journal.batches or not (stored := output.journal.batches[-1].settings)["keep_text"]:
        raise RecolinkError(f"{output.folder}: holds no text to link again")
    # The documents are read already, so the output's own settings apply, but for those that choose the links.
    output.settings |= {name: stored[name] for name in _SHAPE_THE_ROWS.difference(CHOOSE_THE_LINKS)}
    settings = settings.model_copy(update={"link": settings.link.model_copy(update={"format": stored["format"]})})
    journal = output.relink_journal()
    output.check_settings(output.journal, free=CHOOSE_THE_LINKS)
    output.check_settings(journal)
    files = find_files([str(output.folder / "documents")])
    pieces = pieces_left(files, journal, settings.link)
    report = Report(pieces, len(files) - len({piece.file.location for piece in pieces}))
    run = begun or Run(home.release().name, [], relink=True)
    if _run(run, pieces, settings, home, output, journal, report):
        output.replace_links(run.release)
    return report.close()


def _run(
    run: Run, pieces: list[Piece], settings: Settings, home: Home, output: Output, journal: Journal, report: Report
) -> bool:
    """Link these pieces batch by batch, and tell whether none is left that a later attempt could link."""
    if pieces:
        pin(home, run.release, output.folder)
    output.begin_run(run)
    if not pieces:
        return True
    assignment = Assignment(settings.link, home.release(run.release), output.settings["language"], journal.work)
    with closing(run_batches(pieces, assignment, settings)) as batches:
        for outcomes in batches:
            batch = Outcome()
            for outcome in outcomes:
                batch.add(outcome)
            if batch.done:
                output.add(journal, run.release, batch.done, batch.parts)
            report.add(batch, run.release)
            if all(outcome.lost_the_network and not outcome.done for outcome in outcomes):
                break
    return set(report.total.failures) == report.total.unusable_files
