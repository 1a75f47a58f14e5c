"""The folders of a home: its builds, its releases, and the files that name the current ones."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from recolink.errors import RecolinkError
from recolink.storage import Location

FORMAT_VERSION = 1
"""Of builds, releases and output folders."""
_BUILD_ID = re.compile(r"[0-9a-f]{12}")


def check_format(found: Any, where: Location) -> None:
    if found != FORMAT_VERSION:
        raise RecolinkError(f"{where}: format {found}, but this recolink reads format {FORMAT_VERSION}; upgrade it")


@dataclass(frozen=True)
class Build:
    """The tables and models made from one set of dumps, with a marker for each finished stage."""

    folder: Location

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def models(self) -> Location:
        return self.folder / "models"

    @property
    def training(self) -> Location:
        """The arrays that were made without the held-out pages."""
        return self.folder / "training"

    @property
    def language(self) -> str:
        """The code of the dump's language, such as `en`."""
        return self.counts("parse")["language"]

    def marker(self, stage: str) -> dict[str, Any] | None:
        file = self._marker_file(stage)
        if not file.exists():
            return None
        marker = file.read_json()
        check_format(marker.get("format"), file)
        return marker

    def finished(self, stage: str) -> dict[str, Any]:
        """The marker of a stage that must have finished."""
        if marker := self.marker(stage):
            return marker
        raise RecolinkError(f"{self.folder}: the stage '{stage}' has not finished; run it first")

    def counts(self, stage: str) -> dict[str, Any]:
        """What a finished stage reported."""
        return self.finished(stage)["counts"]

    def finish(self, stage: str, **marker: Any) -> None:
        self._marker_file(stage).write_json({"format": FORMAT_VERSION, **marker})

    def reopen(self, stage: str) -> None:
        self._marker_file(stage).delete()

    def finish_times(self) -> dict[str, int]:
        """Of each finished stage, the earliest first."""
        markers = [info for info in (self.folder / "_stages").list().values() if info.extension == "json"]
        times = {info.base_name.removesuffix(".json"): info.mtime_ns or 0 for info in markers}
        return dict(sorted(times.items(), key=itemgetter(1)))

    def last_worked_on(self) -> int:
        return max(self.finish_times().values(), default=0)

    def delete(self) -> None:
        (self.folder / "_stages").delete()  # First, so that no marker outlives its tables.
        self.folder.delete()

    def _marker_file(self, stage: str) -> Location:
        return self.folder / "_stages" / f"{stage}.json"


@dataclass(frozen=True)
class Home:
    """One knowledge base."""

    folder: Location

    @classmethod
    def at(cls, where: str | os.PathLike[str] | Location | None) -> Home:
        if not where:
            raise RecolinkError("no home: give --home, or set `home` in the --conf file")
        return cls(Location.of(where))

    def build(self, build_id: str) -> Build:
        return Build(self.folder / "builds" / build_id)

    def builds(self) -> list[Build]:
        """A home may share its folder with the user's own files, which pruning must not take for ours."""
        found = map(Build, (self.folder / "builds").list())
        return [build for build in found if _BUILD_ID.fullmatch(build.id) or (build.folder / "_stages").exists()]

    def dumps(self, wiki: str) -> Location:
        """Where a wiki's exports are fetched to, one folder a date."""
        return self.folder / "dumps" / wiki

    def latest_build_id(self) -> str | None:
        return self._read_pointer("latest-build")

    def latest_build(self) -> Build:
        """The last build whose tables were finished."""
        if build_id := self.latest_build_id():
            return self.build(build_id)
        raise RecolinkError(f"{self.folder}: no knowledge base here; run `recolink build-kb` first")

    def set_latest_build(self, build: Build) -> None:
        (self.folder / "latest-build").write_bytes(f"{build.id}\n".encode())

    def current_release_id(self) -> str | None:
        return self._read_pointer("current")

    def release(self, release_id: str | None = None) -> Location:
        """The folder of a release, by default the current one."""
        if release_id := release_id or self.current_release_id():
            return self.folder / "releases" / release_id
        raise RecolinkError(f"{self.folder}: no release here; run `recolink build-kb`, then `recolink train`")

    def has_release(self, release_id: str) -> bool:
        """Whether the release is whole: its manifest is written last."""
        return (self.release(release_id) / "manifest.json").exists()

    def require_release(self, release_id: str) -> None:
        if "/" in release_id or not self.has_release(release_id):
            raise RecolinkError(f"{self.release(release_id)}: no such release; `recolink releases` lists them")

    def release_ids(self) -> list[str]:
        return [folder.name for folder in (self.folder / "releases").list() if self.has_release(folder.name)]

    def set_current_release(self, release_id: str) -> None:
        (self.folder / "current").write_bytes(f"{release_id}\n".encode())

    def _read_pointer(self, name: str) -> str | None:
        file = self.folder / name
        return file.read_bytes().decode().strip() if file.exists() else None
