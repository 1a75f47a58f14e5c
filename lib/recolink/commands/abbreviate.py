"""The commands that train, use and score the abbreviator of Chinese names."""

from __future__ import annotations

import argparse
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from recolink import pipeline
from recolink.commands.options import Commands, add_command, print_counts
from recolink.errors import RecolinkError
from recolink.records import Reject, rejects_as_json_lines
from recolink.release.home import Build, Home
from recolink.settings import Settings
from recolink.stages.runner import run_stages
from recolink.storage import Location

if TYPE_CHECKING:
    from recolink.abbreviation.model import Model
    from recolink.sources.pairs import Pair

log = logging.getLogger(__name__)
Record = TypeVar("Record")

_PAIRS_HELP = "a full name and its abbreviation a line (default: the pairs mined from the latest build)"
_NAMES_AT_ONCE = 4096
_TRAINING_SHARE, _DEVELOPMENT_SHARE = 0.75, 0.05


def register(commands: Commands) -> None:
    parser = add_command(commands, "train-abbreviator", train_abbreviator, "--home kb --pairs pairs.tsv")
    parser.add_argument("--pairs", nargs="+", metavar="FILE", help=_PAIRS_HELP)
    parser.add_argument("--corpus", dest="abbreviation.corpus", nargs="+", metavar="PATH", help="more Chinese text")
    parser = add_command(commands, "abbreviate", abbreviate, "--home kb --input names.txt --top 3")
    parser.add_argument("--input", required=True, metavar="FILE", help="a name a line")
    parser.add_argument("--top", type=int, default=1, metavar="K", help="the most abbreviations of a name (default: 1)")
    parser.add_argument("--probabilities", action="store_true", help="follow each abbreviation with its probability")
    parser = add_command(commands, "evaluate-abbreviator", evaluate_abbreviator, "--home kb --pairs test.tsv")
    parser.add_argument("--pairs", nargs="+", metavar="FILE", help=_PAIRS_HELP)


def train_abbreviator(settings: Settings, arguments: argparse.Namespace) -> None:
    """Train an abbreviator of Chinese names, and keep it in the home.

    With --pairs it needs no knowledge base. From then on, `abbreviate` and `train` use this abbreviator.
    """
    from recolink.abbreviation.model import FOLDER
    from recolink.training.abbreviator_examples import file_pairs

    home = Home.at(settings.home)
    build = None if arguments.pairs else home.latest_build()
    pairs, rejects = (_mine(settings, build), []) if build else file_pairs(arguments.pairs)
    source = arguments.pairs[0] if arguments.pairs else str(home.folder)
    _learn(settings, pairs, build, source).save(home.folder / FOLDER)
    counts: dict[str, object] = {
        "pairs": len(pairs),
        "rejected": dict(Counter(reject.reason for reject in rejects)) or 0,
    }
    rejected = home.folder / FOLDER / "rejects.jsonl"
    rejected.delete()
    if rejects:
        rejected.write_bytes(rejects_as_json_lines(rejects))
        counts["rejects_in"] = str(rejected)
    print_counts("train-abbreviator", counts)


def abbreviate(settings: Settings, arguments: argparse.Namespace) -> None:
    """Abbreviate Chinese names: each name, then its abbreviations, the likeliest first, with tabs between."""
    from recolink.abbreviation.abbreviator import Abbreviator
    from recolink.sources.pairs import read_names

    abbreviator = Abbreviator.load(Home.at(settings.home).folder)
    names = _reporting_rejects(read_names(Location.of(arguments.input)))
    while batch := list(islice(names, _NAMES_AT_ONCE)):
        for name, found in zip(batch, abbreviator.abbreviate_batch(batch, arguments.top), strict=True):
            cells = (f"{text}\t{chance:.4f}" if arguments.probabilities else text for text, chance in found)
            print(" ".join(name.replace("\t", " ").splitlines()), *cells, sep="\t")


def evaluate_abbreviator(settings: Settings, arguments: argparse.Namespace) -> None:
    """Score the home's abbreviator on a file of pairs.

    Without --pairs, train one on 75% of the mined pairs, and score it on 5% for development and 20% for testing.
    """
    from recolink.abbreviation.abbreviator import Abbreviator
    from recolink.abbreviation.pairs import plain
    from recolink.evaluation.abbreviations import score_pairs
    from recolink.training.abbreviator_examples import file_pairs, name_draw

    home = Home.at(settings.home)
    if arguments.pairs:
        pairs, rejects = file_pairs(arguments.pairs)
        pairs = list(_reporting_rejects([*rejects, *pairs]))
        print_counts("pairs", score_pairs(Abbreviator.load(home.folder), pairs) | {"rejected": len(rejects)})
        return
    splits: list[list[Pair]] = [[], [], []]
    for pair in _mine(settings, home.latest_build()):
        draw = name_draw(plain(pair.name)[::-1])  # Reversed, to be independent of the folds of training.
        splits[(draw >= _TRAINING_SHARE) + (draw >= _TRAINING_SHARE + _DEVELOPMENT_SHARE)].append(pair)
    abbreviator = Abbreviator(_learn(settings, splits[0], home.latest_build(), f"{home.folder}, 75% of its pairs"))
    print_counts("development", score_pairs(abbreviator, splits[1]))
    print_counts("test", score_pairs(abbreviator, splits[2]))


def _mine(settings: Settings, build: Build) -> list[Pair]:
    from recolink.spark.session import spark_session
    from recolink.tables.abbreviation_pairs import ABBREVIATION_PAIRS
    from recolink.training.abbreviator_examples import mined_pairs

    for _, counts in run_stages(pipeline.ABBREVIATE[:1], settings, build):
        if "skipped" in counts:
            raise RecolinkError(f"{settings.home}: the knowledge base is not Chinese, so it has no pairs; give --pairs")
    return mined_pairs(ABBREVIATION_PAIRS.read(spark_session(settings.spark), build.folder))


def _learn(settings: Settings, pairs: Sequence[Pair], build: Build | None, source: str) -> Model:
    from recolink.abbreviation.formulas import parse
    from recolink.spark.session import spark_session
    from recolink.stages.train_abbreviator import learn
    from recolink.training.abbreviator_examples import MIN_PAIRS, examples_of

    for formula in settings.abbreviation.formulas:
        parse(formula)
    examples = examples_of(pairs)
    if (count := sum(one.is_abbreviated for one in examples)) < MIN_PAIRS:
        raise RecolinkError(f"{source}: {count} distinct pairs are too few for an abbreviator, which needs {MIN_PAIRS}")
    return learn(spark_session(settings.spark), settings, examples, build)


def _reporting_rejects(records: Iterable[Record | Reject]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Reject):
            log.warning("%s, %s: skipped, %s: %s", *record)
        else:
            yield record
