"""Publishing a release, going back to an earlier one, and removing old ones. The caller holds the home's lock."""

import re
from datetime import UTC, datetime

from recolink.errors import RecolinkError
from recolink.release.home import FORMAT_VERSION, Build, Home
from recolink.release.manifest import Manifest
from recolink.release.pins import pins
from recolink.storage import Location


def published(home: Home) -> dict[str, str]:
    """When each release that is still here was published, oldest first. One that the gate refused is absent."""
    file = home.folder / "history.json"
    times = file.read_json()["published"] if file.exists() else {}
    return {release_id: time for release_id, time in times.items() if home.has_release(release_id)}


def publish(home: Home, release_id: str) -> None:
    """Readers go by `current` alone, so writing it, last, is the one step that publishes."""
    home.require_release(release_id)
    times = {other: time for other, time in published(home).items() if other != release_id}
    times[release_id] = datetime.now(UTC).isoformat(timespec="seconds")
    (home.folder / "history.json").write_json({"format": FORMAT_VERSION, "published": times})
    home.set_current_release(release_id)


def previous(home: Home) -> str:
    """The release that was published before the current one."""
    order, current = list(published(home)), home.release().name
    if earlier := order[: order.index(current)] if current in order else order:
        return earlier[-1]
    raise RecolinkError(f"{home.folder}: no release was published before {current}")


def roll_back(home: Home, release_id: str | None = None) -> str:
    """Make any release current, even one that the gate refused."""
    release_id = release_id or previous(home)
    if release_id in published(home):
        home.set_current_release(release_id)
    else:
        publish(home, release_id)
    return release_id


def manifest(home: Home, release_id: str) -> Manifest:
    return Manifest.read(home.release(release_id))


def newer_current(home: Home, release_id: str) -> str | None:
    """Why a release must not replace the current one, if that is from a later dump."""
    if (current_id := home.current_release_id()) and home.has_release(current_id):
        current, new = manifest(home, current_id), manifest(home, release_id)
        if new.dump_date and current.dump_date and new.dump_date < current.dump_date:
            return f"{release_id} is from an older dump ({new.dump_date}) than {current_id} ({current.dump_date})"
    return None


def prune(home: Home, keep: int) -> dict[str, int]:
    """Remove all releases but the last `keep` published, the current and the pinned; then unused builds and dumps.

    A scheduler gives up the lock between stages, so the work of a refresh that may be under way stays too.
    """
    builds = home.builds()
    newest = sorted(builds, key=Build.last_worked_on)[-1:]
    pending = [build for build in newest if build.marker("assemble") and not build.marker("publish")]
    kept = {*list(published(home))[-keep:], home.release().name, *pins(home).values()}
    kept |= {build.counts("assemble")["release"] for build in pending}
    ours = (folder for folder in (home.folder / "releases").list() if _is_release(home, folder))
    releases = [folder for folder in ours if folder.name not in kept]
    for folder in releases:
        (folder / "manifest.json").delete()  # First, so that half a release never looks whole.
        folder.delete()
    used = {manifest(home, release_id).build for release_id in home.release_ids()}
    used |= {build.id for build in builds if build in newest or build.id == home.latest_build_id()}
    for build in builds:
        if build.id not in used:
            build.delete()
        elif build.marker("assemble") and build.counts("assemble")["release"] not in kept:
            build.reopen("assemble")
    dumps = [folder for wiki in (home.folder / "dumps").list() for folder in _superseded(wiki)]
    for folder in dumps:
        (folder / "fetched.json").delete()
        folder.delete()
    return {"releases": len(releases), "builds": sum(build.id not in used for build in builds), "dumps": len(dumps)}


def _is_release(home: Home, folder: Location) -> bool:
    """Whole, or left half written. Anything else there is the user's."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d-[0-9a-f]{8}", folder.name):
        return True
    return home.has_release(folder.name) and manifest(home, folder.name).id == folder.name


def _superseded(wiki: Location) -> list[Location]:
    """The exports that `fetch` finished, less the newest."""
    return [folder for folder in wiki.list() if (folder / "fetched.json").exists()][:-1]
