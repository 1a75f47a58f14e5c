from dataclasses import fields

import pytest

from recolink.cli import main
from recolink.release import history
from recolink.release.home import Home
from recolink.release.manifest import Manifest
from recolink.release.pins import pin, unpin
from recolink.storage import Location


def add_release(home, month, publish=True):
    """Release `r<month>`, its build `b<month>` and its dump."""
    day, build = f"2026-{month:02}-01", home.build(f"b{month}")
    values = {"id": f"r{month}", "build": build.id, "dump_date": day, "entities": 1000 * month, "qid_share": 0.5}
    Manifest(**dict.fromkeys(field.name for field in fields(Manifest)) | values).write(home.release(f"r{month}"))
    (home.dumps("enwiki") / day / "fetched.json").write_json({})
    build.finish("assemble", counts={"release": f"r{month}"})
    home.set_latest_build(build)
    if publish:
        history.publish(home, f"r{month}")
        build.finish("publish")


@pytest.fixture
def home(tmp_path):
    home = Home.at(tmp_path)
    for month in range(1, 5):
        add_release(home, month)
    return home


def releases(home, *arguments):
    return main(["releases", *arguments, "--home", str(home.folder)])


def names(folder):
    return [found.name for found in folder.list()]


def test_list_shows_each_state(home, capsys):
    add_release(home, 5, publish=False)
    pin(home, "r1", Location.of("out"))
    assert releases(home) == 0
    states = [line.partition("2026")[0].split(maxsplit=1)[1].strip() for line in capsys.readouterr().out.splitlines()]
    assert states[1:] == ["earlier, pinned", "earlier", "earlier", "current", "unpublished"]


def test_compare_shows_only_what_differs(home, capsys):
    assert releases(home, "compare") == 0
    rows = {name: values for name, *values in map(str.split, capsys.readouterr().out.splitlines())}
    assert rows["entities"] == ["3000", "4000"]
    assert "qid_share" not in rows


def test_rollback_steps_back_and_passes_over_a_refused_release(home, capsys):
    add_release(home, 5, publish=False)
    add_release(home, 6)
    for expected in ("r4", "r3", "r2", "r1"):
        assert releases(home, "rollback") == 0
        assert home.current_release_id() == expected
    assert releases(home, "rollback") == releases(home, "rollback", "r9") == 1
    assert "r9: no such release" in capsys.readouterr().err
    assert releases(home, "rollback", "r5") == 0
    assert home.current_release_id() == "r5"


def test_prune_spares_the_current_and_the_pinned(home):
    history.roll_back(home, "r1")
    pin(home, "r2", Location.of("out"))
    assert releases(home, "prune", "--keep", "1") == 0
    assert home.release_ids() == ["r1", "r2", "r4"]
    assert names(home.folder / "builds") == ["b1", "b2", "b4"]
    assert names(home.dumps("enwiki")) == ["2026-04-01"]
    unpin(home, Location.of("out"))
    history.prune(home, keep=1)
    assert home.release_ids() == ["r1", "r4"]


def test_prune_takes_what_was_left_half_written_and_nothing_of_the_user(home):
    ours = ["builds/0123456789ab/pages/part", "releases/2026-01-01-0123abcd/words.json"]
    theirs = ["builds/nightly/app.zip", "builds/.DS_Store", "releases/v1.0/notes.txt", "dumps/enwiki/mine/a.xml"]
    for name in ours + theirs:
        (home.folder / name).write_bytes(b"")
    history.prune(home, keep=1)
    assert [name for name in ours + theirs if (home.folder / name).exists()] == theirs


def test_prune_spares_a_release_on_its_way_to_the_gate(home):
    add_release(home, 5, publish=False)
    history.prune(home, keep=1)
    assert home.release_ids() == ["r4", "r5"]


def test_an_older_dump_never_replaces_a_newer(home):
    assert "older dump (2026-03-01)" in history.newer_current(home, "r3")
    assert history.newer_current(home, "r4") is None
