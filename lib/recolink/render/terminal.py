"""Links, explanations and evaluations as plain text."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

from recolink.evaluation.figures import round_name
from recolink.evaluation.scoring import Evaluation
from recolink.linking.explanation import Explanation
from recolink.records import Link
from recolink.render import wording

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the characters that a terminal would take for commands."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def linked_text(text: str, links: Sequence[Link]) -> str:
    """As in `[Mercury → Mercury (planet)] orbits the [Sun].`"""

    def marked(piece: wording.Piece) -> str:
        if piece.link is None or piece.link.entity is None:
            return piece.text
        target = "" if piece.link.entity.casefold() == piece.text.casefold() else f" → {piece.link.entity}"
        return f"{'+' * piece.is_aside}[{piece.text}{target}]"

    return printable("".join(map(marked, wording.pieces(text, [link for link in links if link.entity]))))


def table(rows: Sequence[Sequence[Any]], right: Collection[int] = ()) -> str:
    """`right` are the columns to align right."""
    cells = [[" ".join(printable(str(cell)).split()) for cell in row] for row in rows]
    widths = [min(60, max(map(_width, column))) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - _width(cell))
        return gap + cell if column in right else cell + gap

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells)


def explanation_text(explanation: Explanation, top: int) -> str:
    link, candidates = explanation.link, explanation.candidates
    verdict = link.entity or "no link"
    own = f", own id {link.own_id}" if link.own_id else ""
    heading = f"{link.mention} ({link.start}-{link.end}) → {verdict}, confidence {link.confidence:.2f}{own}"
    if not candidates:
        return printable(f"{heading}\n  It has no candidates.")
    rounds = len(candidates[0].scores)
    rows = [["candidate", "prior", *map(round_name, range(rounds)), "backed by", "words"]]
    for candidate in candidates[:top]:
        scores = [f"{score:.2f}" for score in candidate.scores] + ["–"] * (rounds - len(candidate.scores))
        evidence = [candidate.backers[-1] or "", ", ".join(candidate.words)]
        rows.append([candidate.entity, f"{candidate.prior:.3f}", *scores, *evidence])
    lines = table(rows, right=range(1, rounds + 2)).split("\n")
    if len(candidates) > top:
        lines.append(f"and {len(candidates) - top} more")
    return printable("\n  ".join([heading, *lines, *wording.changes(explanation)]))


def evaluation_text(evaluation: Evaluation) -> str:
    tables = [
        [[name, figure] for name, figure in wording.headline(evaluation).items()],
        wording.group_rows("Accuracy", evaluation.groups),
        wording.group_rows("Prior of the answer", evaluation.by_prior),
        wording.link_rows(evaluation),
        [["Errors", "mentions"], *([cause.label, f"{len(some):,}"] for cause, some in evaluation.errors.items())],
    ]
    shown = (table(rows, right=range(1, len(rows[0]))) for rows in tables if len(rows) > 1)
    return "\n\n".join([wording.counts_line(evaluation), *shown, *evaluation.notes])


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
