import subprocess
import sys
import threading
import time

import pytest

from recolink.errors import RecolinkError
from recolink.release import lock
from recolink.storage import Location

HOLD = """
import sys, time
from recolink.release import lock
from recolink.storage import Location
lock.BEAT_SECONDS = 0.05
with getattr(lock, sys.argv[1])(Location.of(sys.argv[2])):
    print("held", flush=True)
    time.sleep(60)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.05)
    return Location.of(tmp_path)


# The lease is what an object store gets. tests/operations runs it on S3.
@pytest.mark.parametrize("kind", ["exclusive", "_lease"])
def test_refuses_a_second_writer_until_the_first_is_killed(folder, kind):
    with subprocess.Popen([sys.executable, "-c", HOLD, kind, str(folder)], stdout=subprocess.PIPE) as holder:
        try:
            assert holder.stdout.readline() == b"held\n"
            with pytest.raises(RecolinkError, match="is writing here"), getattr(lock, kind)(folder):
                pass
        finally:
            holder.kill()
    for _ in range(2):
        with getattr(lock, kind)(folder):
            pass


def test_the_claim_of_a_dead_host_expires(folder, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.1)
    stale = folder / "_lock/stale.json"
    stale.write_json({"host": "elsewhere", "pid": 1, "processes": "elsewhere"})
    with lock._lease(folder):
        assert not stale.exists()
    assert (folder / "_lock").list() == {}


def test_a_writer_whose_claim_was_taken_stops(folder):
    with pytest.raises(RecolinkError, match="took over"), lock._lease(folder):
        for _ in range(1000):
            for claim in lock._claims(folder):
                claim.delete()
            time.sleep(0.03)


def test_only_one_of_many_gets_the_lease(folder):
    outcomes, start, tried = [], threading.Barrier(4), threading.Barrier(4)

    def contend():
        start.wait()
        try:
            with lock._lease(folder):
                outcomes.append("held")
                tried.wait(30)
        except RecolinkError:
            outcomes.append("refused")
            tried.wait(30)

    threads = [threading.Thread(target=contend) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(outcomes) == ["held", "refused", "refused", "refused"]
