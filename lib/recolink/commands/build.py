"""The commands that run a range of stages."""

import argparse
import logging
from collections.abc import Iterable

from recolink import pipeline
from recolink.commands.fetch import print_fetched
from recolink.commands.options import Commands, add_command, print_counts
from recolink.errors import RecolinkError
from recolink.release.home import Build, Home
from recolink.settings import Settings
from recolink.stages.runner import as_built, new_build, run_stages
from recolink.version import VERSION

log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    parser = add_command(commands, "build-kb", build_kb, "--home kb --wikipedia dumps/enwiki")
    dumps = parser.add_mutually_exclusive_group()
    dumps.add_argument("--wikipedia", dest="source.wikipedia", nargs="+", metavar="PATH", help="MediaWiki exports")
    dumps.add_argument("--baike", dest="source.baike", nargs="+", metavar="PATH", help="Baidu Baike crawls")
    parser.add_argument("--aliases", dest="source.aliases", nargs="+", metavar="PATH", help="alias files")

    parser = add_command(commands, "train", train, "--home kb")
    for option, dest, nargs, metavar, text in (
        ("--gold", "train.gold", "+", "PATH", "labelled files to train on (default: the dump's own links)"),
        ("--validation", "train.validation", "+", "PATH", "labelled files that decide when the rounds stop"),
        ("--rankers-from", "train.rankers_from", None, "HOME", "take the rankers of another home's current release"),
        ("--entities", "own.entities", "*", "FILE", "your own entities; the home remembers them, until given none"),
        ("--deny", "own.deny", "*", "FILE", "a deny list; the home remembers it, until given none"),
    ):
        parser.add_argument(option, dest=dest, nargs=nargs, metavar=metavar, help=text)

    add_command(commands, "run", run, "--conf conf/english.toml")

    parser = add_command(commands, "stage", one_stage, "rank --round 1 --conf conf/english.toml")
    parser.add_argument("job", metavar="STAGE", help="the name of a script in jobs/")
    parser.add_argument("--round", type=int, metavar="N", help="of `rank`; 0 is the local ranker")


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    """Run every stage in order, from fetching to publishing, then link `link.input` if it is set."""
    if settings.fetches:
        settings = print_fetched(settings)
    settings = _with_dumps(settings)
    run_and_print(pipeline.all_stages(settings), settings, new_build(settings))
    if settings.link.input:
        from recolink.commands.link import link

        link(settings, arguments)


def one_stage(settings: Settings, arguments: argparse.Namespace) -> None:
    """Run one stage, as a scheduler does: on the build of the dumps that the settings name, or else the latest."""
    stages = {(stage.job, stage.round): stage for stage in pipeline.all_stages(settings)}
    if not (stage := stages.get((arguments.job, arguments.round))):
        known = (job if number is None else f"{job} --round {number}" for job, number in stages)
        raise RecolinkError(f"no such stage; there are {', '.join(known)}")
    if stage in pipeline.BUILD or _names_dumps(settings):
        settings = _with_dumps(settings)
        run_and_print([stage], settings, new_build(settings))
    else:
        run_and_print([stage], *_latest(settings))


def build_kb(settings: Settings, _: argparse.Namespace) -> None:
    """Turn dumps into the Delta tables of a knowledge base."""
    settings = _with_dumps(settings)
    run_and_print(pipeline.BUILD, settings, new_build(settings))


def train(settings: Settings, _: argparse.Namespace) -> None:
    """Train the rankers on the latest build, and publish a release.

    Given only --entities or --deny, it keeps the rankers that the build has.
    """
    given = settings.model_fields_set
    settings, build = _latest(settings)
    stages = pipeline.all_stages(settings)[len(pipeline.BUILD) :]
    if "own" in given and not given & {"train", "abbreviation"} and _is_trained(settings, build):
        settings = as_built(settings, build, [stage for stage in stages[: -len(pipeline.RELEASE)] if stage.sections])
        stages = pipeline.RELEASE
    run_and_print(stages, settings, build)


def _names_dumps(settings: Settings) -> bool:
    return bool(settings.source.wikipedia or settings.source.baike or settings.fetch.wiki)


def _with_dumps(settings: Settings) -> Settings:
    """Where the settings name a wiki and no files, the files are those that were fetched."""
    if not _names_dumps(settings):
        raise RecolinkError("no dump: give --wikipedia or --baike, or set `source` or `fetch.wiki` in the --conf file")
    if not settings.fetches:
        return settings
    from recolink.sources.wikimedia import fetched_files

    files = fetched_files(settings.fetch, Home.at(settings.home))
    return settings.model_copy(update={"source": settings.source.model_copy(update={"wikipedia": [str(files)]})})


def _latest(settings: Settings) -> tuple[Settings, Build]:
    """The latest build, and the settings with those that its tables were made with."""
    build = Home.at(settings.home).latest_build()
    built = as_built(settings, build, pipeline.BUILD)
    if (version := build.finished("tables").get("version")) != VERSION:
        log.warning("The tables are from recolink %s. `recolink build-kb` makes them anew with %s.", version, VERSION)
    for name in settings.kb.model_fields_set:
        if getattr(settings.kb, name) != getattr(built.kb, name):
            raise RecolinkError(f"kb.{name}: the latest build was made with another value; run `recolink build-kb`")
    return built, build


def _is_trained(settings: Settings, build: Build) -> bool:
    return build.marker(pipeline.training_stages(settings)[-1].name) is not None


def run_and_print(stages: Iterable[pipeline.Stage], settings: Settings, build: Build) -> None:
    for stage, counts in run_stages(stages, settings, build):
        print_counts(stage.name, counts)
