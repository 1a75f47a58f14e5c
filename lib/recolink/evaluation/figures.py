"""The figures of an evaluation. Shares run from 0 to 1, and are None where nothing was counted."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from recolink.evaluation.outcomes import Outcome

_PRIOR_BOUNDS = (0, 0.01, 0.03, 0.1, 0.3)
_PRIOR_LABELS = ("0 (another name)", "up to 0.01", "0.01 to 0.03", "0.03 to 0.10", "0.10 to 0.30", "over 0.30")
_BINS = 10
_MOST_KINDS = 20
SURE = 0.9


def round_name(number: int) -> str:
    return f"round {number}" if number else "local"


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(hits: Iterable[bool]) -> float | None:
    counted = list(hits)
    return share(sum(counted), len(counted))


@dataclass(frozen=True)
class Headline:
    """The paper's figures. They are over the mentions whose answer the release knows, and never abstain."""

    accuracy: float | None
    """Also the recall."""
    precision: float | None
    """Over the mentions that have a candidate."""
    f1: float | None
    candidate_recall: float | None

    @classmethod
    def of(cls, in_kb: Sequence[Outcome]) -> Headline:
        right, processed = sum(o.is_right for o in in_kb), sum(o.candidates > 0 for o in in_kb)
        found = mean(o.wanted is not None for o in in_kb)
        return cls(share(right, len(in_kb)), share(right, processed), share(2 * right, processed + len(in_kb)), found)


@dataclass(frozen=True)
class Group:
    """Some of the mentions, and the accuracy of each way to choose."""

    label: str
    mentions: int
    accuracy: dict[str, float | None]


def groups(outcomes: Sequence[Outcome], rounds: int, ablated: Mapping[str, Sequence[Outcome]]) -> list[Group]:
    """`ablated` has the outcomes of the same mentions under rankers without a group of features."""
    choices: dict[str, list[str | None]] = {"prior": [o.by_prior for o in outcomes]}
    for number in range(rounds + 1):
        chosen = [o.by_round[number] if number < len(o.by_round) else o.link.entity for o in outcomes]
        choices[round_name(number)] = chosen
    choices |= {f"without {name}": [o.link.entity for o in others] for name, others in ablated.items()}
    found = []
    for label, belongs in _selections(outcomes):
        members = [(at, o.entity) for at, o in enumerate(outcomes) if o.entity is not None and belongs(o)]
        accuracy = {name: mean(chosen[at] == entity for at, entity in members) for name, chosen in choices.items()}
        found.append(Group(label, len(members), accuracy))
    return found


def _selections(outcomes: Sequence[Outcome]) -> Iterator[tuple[str, Callable[[Outcome], bool]]]:
    yield "in the knowledge base", lambda o: True
    yield "answer among 2+ candidates", lambda o: o.wanted is not None and o.candidates > 1
    yield (
        "answer among 2+ with pages",
        lambda o: o.wanted is not None and o.wanted.has_page and o.candidates_with_pages > 1,
    )
    kinds = sorted({o.kind for o in outcomes if o.kind and o.entity is not None})
    for kind in kinds if len(kinds) <= _MOST_KINDS else ():
        yield f"kind: {kind}", lambda o, kind=kind: o.kind == kind  # type: ignore[misc]


def by_prior(outcomes: Sequence[Outcome]) -> list[Group]:
    """The mentions whose answer is a candidate, by its P(e|m)."""
    hits: list[list[bool]] = [[] for _ in _PRIOR_LABELS]
    for outcome in outcomes:
        if outcome.wanted is not None:
            hits[bisect_left(_PRIOR_BOUNDS, round(outcome.wanted.prior, 6))].append(outcome.is_right)
    return [Group(label, len(some), {"accuracy": mean(some)}) for label, some in zip(_PRIOR_LABELS, hits, strict=True)]


@dataclass(frozen=True)
class Bin:
    links: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class LinkFigures:
    """Of the links that a user would get. One on a mention whose answer is in no knowledge base is wrong."""

    label: str
    links: int
    precision: float | None
    recall: float | None
    f1: float | None
    unknown_left_alone: float | None
    sure_share: float | None
    """Of the links, those with a confidence of `SURE` or more."""
    sure_precision: float | None
    calibration_error: float | None
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins: list[Bin]

    @classmethod
    def of(cls, label: str, scored: Sequence[tuple[float, bool]], in_kb: int, left_alone: float | None) -> LinkFigures:
        """`scored` has each link's confidence, and whether it is right."""
        binned: list[list[tuple[float, bool]]] = [[] for _ in range(_BINS)]
        for confidence, is_right in scored:
            binned[min(int(confidence * _BINS), _BINS - 1)].append((confidence, is_right))
        bins = [Bin(len(b), sum(c for c, _ in b) / len(b), sum(ok for _, ok in b) / len(b)) for b in binned if b]
        right = sum(is_right for _, is_right in scored)
        return cls(
            label,
            len(scored),
            precision=share(right, len(scored)),
            recall=share(right, in_kb),
            f1=share(2 * right, len(scored) + in_kb),
            unknown_left_alone=left_alone,
            sure_share=mean(confidence >= SURE for confidence, _ in scored),
            sure_precision=mean(is_right for confidence, is_right in scored if confidence >= SURE),
            calibration_error=share(sum(b.links * abs(b.confidence - b.accuracy) for b in bins), len(scored)),
            bins=bins,
        )
