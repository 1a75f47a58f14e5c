"""The paper's Table 5 and Figure 1: each variant of the Markov logic network, beside CRFsuite on the same features.

    python benchmarks/abbreviations.py TRAIN.tsv TEST.tsv --figure docs/figures/abbreviation-training-size.svg
    python benchmarks/abbreviations.py TRAIN.tsv TEST.tsv --speed [--home HOME]

Times are CPU seconds of one core, features included. CRFsuite gets its features from the network's own grounding, and
as many passes over the pairs.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite
from scipy.stats import ttest_rel
from threadpoolctl import threadpool_limits

from recolink.abbreviation.abbreviator import Abbreviator
from recolink.abbreviation.choices import Choices
from recolink.abbreviation.formulas import formula_groups
from recolink.abbreviation.grounding import ground
from recolink.abbreviation.names import Names
from recolink.abbreviation.network import Network
from recolink.abbreviation.pairs import Example
from recolink.abbreviation.proposer import gold_choices
from recolink.evaluation.abbreviations import deletion_scores
from recolink.training.abbreviator_examples import examples_of, file_pairs

Decoder = Callable[[Names], Choices]
SIZES = (5_000, 10_000, 25_000)
SPEED_PAIRS = 15_000
# Chen et al. do not list the features of Yang et al. (2009). These are the character, its word and its place there.
CHARACTER_AND_WORD = [
    "character(i,c+) => drop(i)",
    "word(j,w+) => drop(i)",
    "cwPosition(i,p+) => drop(i)",
    "word(j,w+) & cwPosition(i,p+) => drop(i)",
]


class Result(NamedTuple):
    scores: dict[str, float]
    right: np.ndarray
    training_seconds: float
    decoding_seconds: float


def formulas_of(*groups: str) -> list[str]:
    return [formula for group in groups for formula in formula_groups()[group]]


def train_network(formulas: list[str], counted: bool, gold: Choices) -> Decoder:
    return Network.train(formulas, gold, counted).most_likely


def train_crfsuite(formulas: list[str], algorithm: str, gold: Choices) -> Decoder:
    def sequences(names: Names):  # noqa: ANN202
        keys = ground(formulas, names).T
        for start, length in zip(names.start, names.length, strict=True):
            yield [[b"%x" % key for key in row if key] for row in keys[start : start + length].tolist()]

    trainer = pycrfsuite.Trainer(algorithm, {"max_iterations": 10}, verbose=False)
    for features, mask in zip(sequences(gold.names), gold.mask.tolist(), strict=True):
        trainer.append(features, [str(mask >> i & 1) for i in range(len(features))])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        tagger.open(f"{folder}/crf")

    def decode(names: Names) -> Choices:
        masks = [int("".join(reversed(tagger.tag(features))), 2) for features in sequences(names)]
        return Choices.one_each(names, np.array(masks))

    return decode


LOCAL = ("lexical", "position", "suffix")
METHODS = {
    "MLN-LF": partial(train_network, formulas_of(*LOCAL[:1]), False),
    "MLN-LF+DPF": partial(train_network, formulas_of(*LOCAL[:2]), False),
    "MLN-Local": partial(train_network, formulas_of(*LOCAL), False),
    "MLN-Local+Global": partial(train_network, formulas_of(*LOCAL, "global"), True),
    "MLN-Local+Global+Added": partial(train_network, formulas_of(*LOCAL, "global", "added"), True),
    "CRFs-Basic": partial(train_crfsuite, CHARACTER_AND_WORD, "l2sgd"),
    "CRFs-LF": partial(train_crfsuite, formulas_of(*LOCAL[:1]), "l2sgd"),
    "CRFs-LF+DPF": partial(train_crfsuite, formulas_of(*LOCAL[:2]), "l2sgd"),
    "CRFs-Local": partial(train_crfsuite, formulas_of(*LOCAL), "l2sgd"),
}


def measure(method: Callable[[Choices], Decoder], train: Sequence[Example], test: Sequence[Example]) -> Result:
    started = time.process_time()
    decode = method(gold_choices(train))
    trained = time.process_time()
    gold = gold_choices(test)
    found = decode(gold.names)
    seconds = trained - started, time.process_time() - trained
    return Result(deletion_scores(found.mask, gold.mask, gold.length), found.key == gold.key, *seconds)


def table_5(train: list[Example], test: list[Example]) -> dict[str, Result]:
    results = {name: measure(method, train, test) for name, method in METHODS.items()}
    seen = {one.name for one in train}
    unseen = np.array([one.name not in seen for one in test])
    print("| method | P | R | F | accuracy | on unseen names | p, against CRFs on its local features | training, s |")
    print("|---" * 8 + "|")
    for name, (scores, right, seconds, _) in results.items():
        peer = results.get(name.replace("MLN", "CRFs").partition("+Global")[0])
        p = f"{ttest_rel(right * 1, peer.right * 1).pvalue:.1g}" if name.startswith("MLN") else ""
        accuracies = (f"{100 * part.mean():.1f}" for part in (right, right[unseen]))
        print("|", " | ".join([name, *map(str, scores.values()), *accuracies, p, f"{seconds:.1f}"]), "|", flush=True)
    return results


def figure_1(train: list[Example], test: list[Example], full: dict[str, Result], file: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(8, 4.2), layout="constrained")
    sizes = [size for size in SIZES if size < len(train)]
    for name, method in METHODS.items():
        results = [*(measure(method, train[:size], test) for size in sizes), full[name]]
        style = "o-" if name.startswith("MLN") else "s--"
        axes.plot([*sizes, len(train)], [100 * one.right.mean() for one in results], style, label=name, markersize=4)
    axes.set(xlabel="training pairs", ylabel="accuracy, %")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, metadata={"Date": None})


def speed(train: list[Example], test: list[Example], home: str | None) -> None:
    ours = measure(METHODS["MLN-Local+Global"], train[:SPEED_PAIRS], test)
    print(f"network: trains in {ours.training_seconds:.2f} s, decodes {len(test) / ours.decoding_seconds:,.0f} names/s")
    for algorithm in ("l2sgd", "pa"):  # Likelihood, and CRFsuite's own MIRA.
        peer = measure(partial(train_crfsuite, formulas_of(*LOCAL), algorithm), train[:SPEED_PAIRS], test)
        training, decoding = (
            peer.training_seconds / ours.training_seconds,
            peer.decoding_seconds / ours.decoding_seconds,
        )
        print(f"CRFsuite ({algorithm}): takes {training:.1f} times as long to train, {decoding:.1f} times to decode")
    if home:
        abbreviator, names = Abbreviator.load(home), [one.name for one in test]
        abbreviator.abbreviate(names[0])
        for label, batches in (("in one call", [names]), ("one at a time", [[name] for name in names[:100]])):
            started = time.process_time()
            count = sum(len(abbreviator.abbreviate_batch(batch)) for batch in batches)
            print(f"with the reranker, {label}: {count / (time.process_time() - started):,.0f} names/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--figure", type=Path, help="where to draw Figure 1")
    parser.add_argument("--speed", action="store_true", help="measure only speed")
    parser.add_argument("--home", help="with --speed, a home whose abbreviator to time too")
    arguments = parser.parse_args()
    train, test = (examples_of(file_pairs([path])[0]) for path in (arguments.train, arguments.test))
    measure(METHODS["MLN-Local+Global"], train[:100], test[:100])  # Loads the kernels and the dictionaries.
    with threadpool_limits(1):
        if arguments.speed:
            speed(train, test, arguments.home)
        else:
            results = table_5(train, test)
            if arguments.figure:
                figure_1(train, test, results, arguments.figure)


if __name__ == "__main__":
    main()
