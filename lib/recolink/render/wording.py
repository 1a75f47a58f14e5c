"""The figures, tables and sentences that the terminal and the pages share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recolink.evaluation.figures import SURE, Group
from recolink.evaluation.scoring import Evaluation
from recolink.linking.explanation import Explanation
from recolink.records import Link

Rows = list[list[str]]
"""A table whose first row is its header."""


class Piece(NamedTuple):
    text: str
    link: Link | None = None
    is_aside: bool = False
    """The link overlaps the one before, so it is shown after it and `text` repeats its mention."""


def pieces(text: str, links: Sequence[Link]) -> Iterator[Piece]:
    """A text cut into plain stretches and mentions."""
    done = 0
    for link in sorted(links, key=lambda link: (link.start, -link.end)):
        if link.start < done:
            yield Piece(link.mention, link, is_aside=True)
            continue
        yield from (Piece(text[done : link.start]), Piece(link.mention, link))
        done = link.end
    yield Piece(text[done:])


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def changes(explanation: Explanation) -> Iterator[str]:
    """A sentence for each time that the best candidate changed, with what changed it."""
    best = explanation.best_by_round
    if not best:
        return
    usual = max(explanation.candidates, key=lambda candidate: candidate.prior)
    if usual.prior > best[0].prior:
        words = f", on the words {', '.join(best[0].words)}" if best[0].words else ""
        yield f"The name most often means {usual.entity}. The local ranker chose {best[0].entity}{words}."
    for number in range(1, len(best)):
        before, after = best[number - 1], best[number]
        if before.entity != after.entity:
            backer = f", whose links overlap with those of {after.backers[number]}" if after.backers[number] else ""
            yield f"Round {number} moved from {before.entity} to {after.entity}{backer}."


def counts_line(evaluation: Evaluation) -> str:
    return (
        "{documents:,} documents, {mentions:,} mentions: {in_kb:,} with an answer in the knowledge base, "
        "{unknown_answer:,} with one that it lacks, {no_answer:,} with none"
    ).format(**evaluation.counts)


def headline(evaluation: Evaluation) -> dict[str, str]:
    figures = evaluation.headline
    return {
        "in-KB accuracy": percent(figures.accuracy),
        "micro precision": percent(figures.precision),
        "micro recall": percent(figures.accuracy),
        "micro F1": percent(figures.f1),
        "candidate recall": percent(figures.candidate_recall),
    }


def group_rows(heading: str, groups: Sequence[Group]) -> Rows:
    body = ([group.label, f"{group.mentions:,}", *map(percent, group.accuracy.values())] for group in groups)
    return [[heading, "mentions", *groups[0].accuracy], *body]


def link_rows(evaluation: Evaluation) -> Rows:
    labels = ["Links given", "links", "precision", "recall", "F1", "unknown left alone"]
    labels += [f"share at ≥ {SURE}", f"precision at ≥ {SURE}", "calibration error"]
    columns = [
        [
            links.label,
            f"{links.links:,}",
            *map(percent, (links.precision, links.recall, links.f1, links.unknown_left_alone)),
            *map(percent, (links.sure_share, links.sure_precision)),
            "–" if links.calibration_error is None else f"{links.calibration_error:.3f}",
        ]
        for links in evaluation.links
    ]
    return [list(row) for row in zip(labels, *columns, strict=True)]
