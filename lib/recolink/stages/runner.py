"""Running a range of stages on one build, and skipping those that are finished."""

import hashlib
import json
import logging
import time
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

from recolink.pipeline import BUILD, RELEASE, Stage, all_stages
from recolink.release.home import Build, Home
from recolink.release.lock import exclusive
from recolink.release.remembered import recall_own
from recolink.settings import Settings
from recolink.settings.section import Section
from recolink.stages.job import Counts, Job
from recolink.storage import Location
from recolink.version import VERSION

log = logging.getLogger(__name__)


def new_build(settings: Settings) -> Build:
    """The build for these dumps and settings. To one version, the same ones give the same build, which resumes."""
    return Home.at(settings.home).build(_digest([_inputs(stage, settings) for stage in BUILD]))


def as_built(settings: Settings, build: Build, stages: Iterable[Stage]) -> Settings:
    """`settings`, with the sections that these finished stages ran with."""
    recorded = {name: values for stage in stages for name, values in build.finished(stage.name)["settings"].items()}
    parsed = Settings.model_validate(recorded)
    return settings.model_copy(update={name: getattr(parsed, name) for name in recorded})


def run_stages(stages: Iterable[Stage], settings: Settings, build: Build) -> Iterator[tuple[Stage, Counts]]:
    home = Home.at(settings.home)
    order = all_stages(settings)
    stages = list(stages)
    with exclusive(home.folder):
        if RELEASE[0] in stages or RELEASE[-1] in stages:
            settings = settings.model_copy(update={"own": recall_own(home, settings.own)})
        inputs = [_inputs(stage, settings) for stage in stages]  # A missing file fails now, not hours from now.
        for stage, stage_inputs in zip(stages, inputs, strict=True):
            position = order.index(stage)
            before = build.finished(order[position - 1].name)["fingerprint"] if position else None
            fingerprint = _digest([before, stage_inputs])
            marker = build.marker(stage.name)
            if marker and marker["fingerprint"] == fingerprint:
                log.info("%s: already finished", stage.name)
                counts = marker["counts"]
            else:
                counts = _run(Job(stage, settings, home, build, fingerprint))
            if stage == BUILD[-1] and not (settings.fetch.date and _is_superseded(build, home)):
                home.set_latest_build(build)
            yield stage, counts


def _is_superseded(build: Build, home: Home) -> bool:
    """A scheduler's run for an old date must not turn `train` back to that dump."""
    latest = home.latest_build().marker("parse") if home.latest_build_id() else None
    return latest is not None and (build.counts("parse")["dump_date"] or "") < (latest["counts"]["dump_date"] or "")


def _run(job: Job) -> Counts:
    started = time.monotonic()
    order = all_stages(job.settings)
    for stage in reversed(order[order.index(job.stage) :]):  # What was made from the old tables is void too.
        job.build.reopen(stage.name)
    log.info("%s: started", job.stage.name)
    with job.cleanup:
        counts = import_module(f"recolink.stages.{job.stage.job}").run(job)
    job.build.finish(
        job.stage.name,
        version=VERSION,
        fingerprint=job.fingerprint,
        settings=job.settings.model_dump(mode="json", include=set(job.stage.sections)),
        counts=counts,
        seconds=round(time.monotonic() - started, 1),
    )
    return counts


def _inputs(stage: Stage, settings: Settings) -> list[Any]:
    """What a stage's result follows from: this version, its settings, and the size and date of their files."""
    sections = [getattr(settings, name) for name in stage.sections]
    paths = [Location.of(path) for section in sections for path in section.input_paths()]
    paths += [file for name in stage.home_files if (file := Home.at(settings.home).folder / name).exists()]
    files = [(str(file), info.size, info.mtime_ns) for path in paths for file, info in path.files().items()]
    return [VERSION, list(map(_with_full_paths, sections)), files]


def _with_full_paths(section: Section) -> dict[str, Any]:
    """So that `dumps`, `dumps/` and `./dumps` resume the same work."""
    full = {path: str(Location.of(path)) for path in section.input_paths()}
    return {
        name: [full.get(item, item) for item in value] if isinstance(value, list) else value
        for name, value in section.model_dump(mode="json").items()
    }


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
