"""Building and training on Spark, on all cores."""

import json
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import generated_dump
from benchmarks.speed.peers import build_wikipedia2vec
from benchmarks.speed.rows import Row, Setup, duration
from benchmarks.speed.timing import Timing, time_command, time_recolink

from recolink.release.home import Home

_COPIES = 10
_MENTIONS = 100_000
"""Few, as only the rest of training grows with the dump."""
_LONG_TASK_SECONDS = 5
"""A stage's first tasks start Python workers and compile code, which takes seconds whatever their input."""
_WITHOUT_WORD_LISTS = """
import sys
from unittest.mock import DEFAULT, patch
from recolink.cli import main
left_out = dict.fromkeys(["contexts", "CONTEXTS", "descriptions", "DESCRIPTIONS"], DEFAULT)
with patch.multiple("recolink.stages.tables", **left_out):
    sys.exit(main(sys.argv[1:]))
"""


def build(setup: Setup) -> Iterator[Row]:
    dump = setup.data / "enwiki"
    options = ("build-kb", "--home", setup.scratch / "home", "--wikipedia", dump)
    part = time_command(sys.executable, "-c", _WITHOUT_WORD_LISTS, *options)
    peer = ("wikipedia2vec's four steps", build_wikipedia2vec(dump, setup.work / "wikipedia2vec"))
    yield duration("stages", "dump to dictionary, link graph and anchors", part, peer, 2)
    row = duration("stages", "the complete `build-kb`", _build_sample(setup), peer, 1)
    row.facts = _build_facts(setup.work / "built")
    yield row


def train(setup: Setup) -> Iterator[Row]:
    """It leaves a home with the default training in `trained`."""
    if not (setup.work / "built" / "latest-build").exists():
        _build_sample(setup)
    small = ("--set", "train.mentions=18500", "--set", "train.least_gain=-100")
    for work, options, target in (("`train` on 18,500 mentions, all rounds", small, 300), ("`train`", (), 600)):
        shutil.rmtree(setup.work / "trained", ignore_errors=True)
        home = shutil.copytree(setup.work / "built", setup.work / "trained")
        row = duration("stages", work, time_recolink("train", "--home", home, *options), target=target)
        row.facts = _stage_seconds(home)
        yield row


def large_dump(setup: Setup) -> Iterator[Row]:
    copies, timings = max(2, round(_COPIES * setup.scale)), []
    xml_bytes = generated_dump.generate(setup.data / "enwiki", setup.scratch / "dump", copies)
    for size, files in ((1, "copy-0-*"), (copies, "copy-*")):
        dump, home = setup.scratch / "dump" / files, setup.work / f"large-dump-{size}"
        shutil.rmtree(home, ignore_errors=True)
        timings.append(time_recolink("build-kb", "--home", home, "--wikipedia", dump, *_event_log(home / "events")))
        skews = task_skews(home / "events")
        print(f"{size} times the sample: {timings[-1]}", file=sys.stderr)
    small, large = timings
    both, work = duration("scale", "", large, ("", small)), f"`build-kb` on {copies} times the sample"
    facts = _build_facts(home) | {"copies": copies, "xml_bytes_a_copy": xml_bytes}
    facts["entities_of_sample"] = _build_facts(setup.work / "large-dump-1")["entities"]
    yield Row(
        "scale", f"{work}, over the sample", "×", 1 / both.ratio, both.timings, both.clock, target=12, facts=facts
    )
    long = [ratio for ratio, longest in skews.values() if longest >= _LONG_TASK_SECONDS]
    label = f"its longest task over the median, in stages with one of {_LONG_TASK_SECONDS} s or more"
    yield Row("scale", label, "×", max(long, default=1), [large], "wall", target=5)
    yield Row("scale", "the same, in all stages", "×", max(skews.values())[0], [large], "wall", target=5)
    yield from _memory("build-kb", small, large)


def large_train(setup: Setup) -> Iterator[Row]:
    """On the homes that `large_dump` left."""
    copies = max(2, round(_COPIES * setup.scale))
    homes = [shutil.copytree(setup.work / f"large-dump-{size}", setup.scratch / str(size)) for size in (1, copies)]
    small, large = (time_recolink("train", "--home", home, "--set", f"train.mentions={_MENTIONS}") for home in homes)
    both = duration("scale", "", large, ("", small))
    work = f"`train` on {_MENTIONS:,} mentions of {copies} times the sample, over the sample"
    yield Row("scale", work, "×", 1 / both.ratio, both.timings, both.clock, facts=_stage_seconds(homes[1]))
    yield from _memory("train", small, large)


def task_skews(events: Path) -> dict[int, tuple[float, float]]:
    """For each Spark stage, its longest task over its median one, and that task's seconds."""
    seconds = defaultdict(list)
    with next(events.glob("[!.]*")).open() as lines:
        for event in (json.loads(line) for line in lines if "SparkListenerTaskEnd" in line[:40]):
            task = event["Task Info"]
            seconds[event["Stage ID"]].append(max(task["Finish Time"] - task["Launch Time"], 1) / 1000)
    return {stage: (max(tasks) / statistics.median(tasks), max(tasks)) for stage, tasks in seconds.items()}


def _memory(command: str, small: Timing, large: Timing) -> Iterator[Row]:
    for role, name in (("driver", "Python driver"), ("worker", "largest Python worker"), ("JVM", "JVM")):
        work = f"`{command}`: the {name}'s peak, from {small.megabytes[role]:,} MB on the sample"
        yield Row("scale", work, "MB", large.megabytes[role], [], "")


def _build_sample(setup: Setup) -> Timing:
    shutil.rmtree(setup.work / "built", ignore_errors=True)
    return time_recolink("build-kb", "--home", setup.work / "built", "--wikipedia", setup.data / "enwiki")


def _event_log(folder: Path) -> list[str]:
    folder.mkdir(parents=True)
    properties = {"enabled": "true", "dir": folder.as_uri(), "compress": "false", "rolling.enabled": "false"}
    return [f"--set=spark.conf.spark.eventLog.{name}={value}" for name, value in properties.items()]


def _build_facts(home: Path) -> dict[str, float]:
    build = Home.at(home).latest_build()
    counts, size = build.counts("tables"), sum(info.size for info in build.folder.files().values())
    return {"entities": counts["entities"], "links": counts["links"], "bytes": size} | _stage_seconds(home)


def _stage_seconds(home: Path) -> dict[str, float]:
    markers = (Home.at(home).latest_build().folder / "_stages").list()
    return {f"{marker.name.removesuffix('.json')}_seconds": marker.read_json()["seconds"] for marker in markers}
