"""Links, explanations and evaluations as HTML that needs no script and no other file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from recolink.evaluation.figures import round_name
from recolink.evaluation.scoring import Evaluation
from recolink.linking.explanation import Explanation, RankedCandidate
from recolink.records import Link, Reject
from recolink.render import wording
from recolink.render.terminal import explanation_text, linked_text

ERRORS_SHOWN = 100
"""For each cause in a report."""


@dataclass(frozen=True, repr=False)
class LinkedText:
    """A text with its links or explanations. It prints as plain text, and a notebook shows it as HTML."""

    text: str
    items: Sequence[Link] | Sequence[Explanation]
    top: int = 5
    """The candidates to show for each explanation."""

    @property
    def links(self) -> list[Link]:
        return [item.link if isinstance(item, Explanation) else item for item in self.items]

    @property
    def explanations(self) -> list[Explanation]:
        return [item for item in self.items if isinstance(item, Explanation)]

    def html(self) -> str:
        """A whole page."""
        return linked_page([self])

    def _repr_html_(self) -> str:
        return _render("fragment.html", texts=[self])

    def __repr__(self) -> str:
        explained = (explanation_text(explanation, self.top) for explanation in self.explanations)
        return "\n\n".join([linked_text(self.text, self.links), *explained])


class ReportPart(NamedTuple):
    """The evaluation of one gold path."""

    name: str
    evaluation: Evaluation
    rejects: Sequence[Reject] = ()


def linked_page(texts: Sequence[LinkedText]) -> str:
    return _render("linked.html", texts=texts)


def report_page(parts: Sequence[ReportPart]) -> str:
    return _render("report.html", parts=parts, errors_shown=ERRORS_SHOWN)


def _render(template: str, **values: Any) -> str:
    # A lone surrogate, which JSON allows, could not be saved.
    return _environment().get_template(template).render(values).encode(errors="replace").decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("recolink.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(wording=wording, round_name=round_name, chances=_chances)
    environment.filters.update(percent=wording.percent, number="{:,}".format, fixed="{:.{}f}".format)
    return environment


def _chances(candidates: Sequence[RankedCandidate], number: int) -> list[float]:
    """The softmax of one round's scores, with 0 for a candidate that had dropped out."""
    scores = [candidate.scores[number] if number < len(candidate.scores) else -math.inf for candidate in candidates]
    weights = [math.exp(score - max(scores)) for score in scores]
    return [weight / sum(weights) for weight in weights]
