"""Putting a recorded batch's files into the tables. Each step may be repeated after a kill."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from recolink.errors import RecolinkError
from recolink.release.home import FORMAT_VERSION
from recolink.sources.streams import retried
from recolink.storage import Location
from recolink.tables.output import TABLES
from recolink.tables.output.journal import Batch
from recolink.tables.output.parts import Part

_APP_ID = "recolink"
_MOVES_AT_ONCE = 32
"""On an object store a move is a copy."""


def create_tables(output: Location, output_format: str) -> None:
    """Make the empty tables of a new output. Files that no journal accounts for are left alone, and refused."""
    for name in TABLES:
        if any(file.name != "_delta_log" for file in (output / name).list()):
            raise RecolinkError(f"{output / name}: has files, but {output / '_state'} has no record of them")
    for name, schema in TABLES.items():
        if output_format == "jsonl":
            (output / name / "_delta_log").delete()  # Of a command that failed before its first batch.
            (output / name).make_folder()
            continue
        from deltalake import DeltaTable

        from recolink.sources.delta_log import delta_errors, storage_options, table_uri

        with delta_errors(output / name):
            description = f"recolink format {FORMAT_VERSION}"
            uri, options = table_uri(output / name), storage_options()
            DeltaTable.create(uri, schema, mode="ignore", description=description, storage_options=options)


def commit(batch: Batch, work: Location, output: Location) -> None:
    for name in TABLES:
        parts = [part for part in batch.parts if part.table == name]
        replace = batch.relinked and name == "links"
        if not parts and not replace:
            continue
        if batch.settings["format"] == "delta":
            _commit_delta(parts, work, output / name, batch.number, replace)
            continue
        _move(parts, work, output / name)
        if replace:
            kept = {part.name for part in parts}
            for file in (output / name).list():
                if file.name.startswith("part-") and file.name not in kept:
                    file.delete()


def _commit_delta(parts: list[Part], work: Location, folder: Location, number: int, replace: bool) -> None:
    from deltalake.transaction import AddAction, CommitProperties, Transaction

    from recolink.sources.delta_log import delta_errors, open_table

    with delta_errors(folder):
        table = open_table(folder)
        # The journal fixed this number's files before any commit, so a repeat can never stand for other rows.
        if (table.transaction_version(_APP_ID) or 0) >= number:
            return
        _move(parts, work, folder)
        now = time.time_ns() // 10**6
        table.create_write_transaction(
            [AddAction(part.name, part.size, {}, now, True, json.dumps({"numRecords": part.rows})) for part in parts],
            "overwrite" if replace else "append",
            table.schema(),
            commit_properties=CommitProperties(app_transactions=[Transaction(_APP_ID, number)]),
        )


def _move(parts: list[Part], work: Location, folder: Location) -> None:
    def move(part: Part) -> None:
        source, target = work / part.name, folder / part.name
        if source.exists():
            source.move_to(target)
        elif not target.exists():
            raise RecolinkError(f"{source}: was written, and is gone; link into a new folder")

    with ThreadPoolExecutor(_MOVES_AT_ONCE) as pool:
        list(pool.map(lambda part: retried(folder, partial(move, part)), parts))
