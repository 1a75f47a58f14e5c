"""One writer at a time on a home or an output folder."""

import _thread
import fcntl
import json
import logging
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from recolink.errors import RecolinkError
from recolink.storage import Location

log = logging.getLogger(__name__)
BEAT_SECONDS = 5.0
LEASE_SECONDS = 120.0
"""A claim that stays unchanged this long is a dead writer's. It outlasts a short outage of the store."""


@contextmanager
def exclusive(folder: Location) -> Iterator[None]:
    """Refuse to go on while another process writes to `folder`. A killed writer does not block the next."""
    with _file_lock(folder) if folder.is_local else _lease(folder):
        yield


@contextmanager
def _file_lock(folder: Location) -> Iterator[None]:
    if folder.info().is_file:
        raise RecolinkError(f"{folder}: is a file, where a folder is needed")
    folder.make_folder()
    with Path(folder.uri, "_lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _refusal(folder, "another run") from None
        yield


@contextmanager
def _lease(folder: Location) -> Iterator[None]:
    """A store has no locks, but it lists what was written: whoever sees only its own claim holds the folder."""
    claim = folder / "_lock" / f"{uuid.uuid4().hex}.json"
    writer = {"host": socket.gethostname(), "pid": os.getpid(), "processes": _process_table()}
    while True:
        for rival in _claims(folder):
            _outlast(rival, folder)
        claim.write_json(writer)
        if _claims(folder) == [claim]:
            break
        claim.delete()
        time.sleep(random.uniform(0, 1))
    finished, lost = threading.Event(), threading.Event()

    def renew() -> None:
        for beat in count():
            if finished.wait(BEAT_SECONDS):
                return
            with suppress(OSError):  # The store may be back before the lease ends.
                if not claim.exists():
                    lost.set()
                    return _thread.interrupt_main()
                claim.write_json(writer | {"beat": beat})

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        finished.set()
        renewer.join()
        if lost.is_set():
            raise RecolinkError(f"{folder}: another run took over while this one was out of touch") from None
        with suppress(OSError):
            claim.delete()


def _claims(folder: Location) -> list[Location]:
    return [file for file in (folder / "_lock").list() if file.name.endswith(".json")]


def _outlast(claim: Location, folder: Location) -> None:
    """Remove the claim of a dead writer, and refuse for a live one. Watching for a change needs no common clock."""
    seen = _read(claim)
    if seen and not _died_here(seen):
        log.info("%s: claimed by process %s on %s; watching whether it still runs", folder, seen["pid"], seen["host"])
        deadline = time.monotonic() + LEASE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(BEAT_SECONDS / 5)
            if (now := _read(claim)) is None:
                return
            if now != seen:
                raise _refusal(folder, f"another run (process {seen['pid']} on {seen['host']})")
    claim.delete()


def _read(claim: Location) -> dict[str, Any] | None:
    try:
        return json.loads(claim.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _process_table() -> str | None:
    """Equal for two processes that can see each other, which containers on one host cannot."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"
    return None


def _died_here(writer: dict[str, Any]) -> bool:
    if writer["processes"] is None or writer["processes"] != _process_table():
        return False
    try:
        os.kill(writer["pid"], 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _refusal(folder: Location, who: str) -> RecolinkError:
    return RecolinkError(f"{folder}: {who} is writing here; try again when it has finished")
