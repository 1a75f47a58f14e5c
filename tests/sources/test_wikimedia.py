import hashlib
import random
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from crawls import web_server
from recolink.cli import main
from recolink.sources import streams, wikimedia
from wikimedia_mirror import export, page_props

THIS_MONTH = datetime.now(UTC).date().replace(day=1)
LAST_MONTH = (THIS_MONTH - timedelta(days=1)).replace(day=1)
PARTS = [random.Random(number).randbytes(1000) for number in range(5)]


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(streams, "sleep", lambda _: None)


def fetch(server, home, *options):
    return main(["fetch", "--home", str(home), "--wiki", "enwiki", "--mirror", server.url, *options])


def held(home, day):
    return [file.read_bytes() for file in sorted(home.glob(f"dumps/enwiki/{day}/files/enwiki*"))]


def first_part(files):
    return next(iter(files))


def test_takes_the_newest_finished_export_and_its_page_props(tmp_path):
    unfinished = {path: data for path, data in export(THIS_MONTH, PARTS).items() if "SHA256SUMS" not in path}
    with web_server(unfinished | export(LAST_MONTH, PARTS) | page_props(LAST_MONTH, b"props")) as server:
        assert fetch(server, tmp_path) == 0
    assert held(tmp_path, LAST_MONTH) == [*PARTS, b"props"]
    assert held(tmp_path, THIS_MONTH) == []
    listed = (tmp_path / f"dumps/enwiki/{LAST_MONTH}/files/SHA256SUMS").read_text().split()
    assert listed[::2] == [hashlib.sha256(part).hexdigest() for part in PARTS]


def test_a_given_date_is_fetched_once(tmp_path, capsys):
    with web_server(export(THIS_MONTH, PARTS[:1]) | export(LAST_MONTH, PARTS)) as server:
        assert fetch(server, tmp_path, "--date", str(LAST_MONTH)) == 0
        assert "no page_props" in capsys.readouterr().err
        server.requests.clear()
        assert fetch(server, tmp_path, "--date", str(LAST_MONTH)) == 0
    assert (held(tmp_path, LAST_MONTH), server.requests) == (PARTS, [])


def test_an_unfinished_date_is_refused(tmp_path, capsys):
    with web_server(export(LAST_MONTH, PARTS)) as server:
        assert fetch(server, tmp_path, "--date", str(THIS_MONTH)) == 1
    assert f"no finished export for {THIS_MONTH}" in capsys.readouterr().err


def test_outlasts_throttling_and_dropped_connections(tmp_path):
    files = export(THIS_MONTH, PARTS)
    with web_server(files) as server:
        server.faults += [429, 503]
        server.broken = dict.fromkeys(files, "drop")
        assert fetch(server, tmp_path) == 0
    assert held(tmp_path, THIS_MONTH) == PARTS
    assert (first_part(files), "bytes=800-") in server.requests


@pytest.mark.parametrize("left", [PARTS[0][:300], PARTS[0], b"x" * 300], ids=["part", "whole", "damaged"])
def test_resumes_what_an_earlier_run_left(tmp_path, left):
    draft = tmp_path / f"dumps/enwiki/{THIS_MONTH}/{hashlib.sha256(PARTS[0]).hexdigest()}.part"
    draft.parent.mkdir(parents=True)
    draft.write_bytes(left)
    files = export(THIS_MONTH, PARTS[:1])
    with web_server(files) as server:
        assert fetch(server, tmp_path) == 0
    assert held(tmp_path, THIS_MONTH) == PARTS[:1]
    assert next(asked for path, asked in server.requests if path == first_part(files)) == f"bytes={len(left)}-"


def test_a_wrong_checksum_never_reaches_a_build(tmp_path, capsys):
    files = export(THIS_MONTH, PARTS[:2])
    with web_server(files | {first_part(files): b"other bytes"}) as server:
        assert fetch(server, tmp_path) == 1
    assert "p1p1.xml.bz2: wrong checksum" in capsys.readouterr().err
    assert b"other bytes" not in held(tmp_path, THIS_MONTH)
    assert main(["build-kb", "--home", str(tmp_path), "--set", "fetch.wiki=enwiki"]) == 1
    assert "run `recolink fetch`" in capsys.readouterr().err


def test_a_listing_cannot_name_a_file_outside_the_folder(tmp_path):
    files = export(THIS_MONTH, PARTS[:1])
    listing = next(path for path in files if path.endswith("SHA256SUMS"))
    files[listing] += f"{'0' * 64}  ../../outside.xml.bz2\n".encode()
    with web_server(files) as server:
        assert fetch(server, tmp_path) == 0
    assert not any("outside" in path for path, _ in server.requests)


def test_opens_two_connections_at_most(tmp_path, monkeypatch):
    open_now, most = set(), []

    @contextmanager
    def counted(url):
        open_now.add(threading.get_ident())
        time.sleep(0.02)
        most.append(len(open_now))
        try:
            with streams.open_input(url) as stream:
                yield stream
        finally:
            open_now.discard(threading.get_ident())

    monkeypatch.setattr(wikimedia, "open_input", counted)
    with web_server(export(THIS_MONTH, PARTS)) as server:
        assert fetch(server, tmp_path) == 0
    assert max(most) <= 2
