"""What all forms of gold file come down to: a text and its annotations, checked against each other."""

import html
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from recolink.records import GoldDocument, Reject, Span
from recolink.text.titles import normalise_title, tidy_title

_NO_ENTITY = {"", "NIL", "<NIL>", "--NME--", "*null*"}
_NEARBY = 64
"""Characters either side of a wrong offset in which the mention is looked for."""


class Annotation(NamedTuple):
    start: int
    end: int
    title: str | None
    mention: str | None = None
    """What the file says stands at these offsets."""
    qid: str | None = None
    kind: str | None = None


@dataclass(slots=True)
class AnnotatedDocument(GoldDocument):
    """A gold document with what only some forms of file say. `qids` and `kinds` have an item for each mention."""

    qids: list[str | None] = field(default_factory=list)
    kinds: list[str | None] = field(default_factory=list)
    judged: Span | None = None
    """The stretch in which every mention is marked, if it is not the whole text."""
    optional: list[Span] = field(default_factory=list)
    """Spans where a link is neither asked for nor an error."""
    repaired: int = 0
    """Mentions whose offsets were moved to where their text is."""


def title_of(answer: str | None) -> str | None:
    """An answer may be a title, with spaces or underscores, or a Wikipedia address."""
    answer = (answer or "").strip()
    if answer.startswith(("http://", "https://")) and "/wiki/" in answer:
        return normalise_title(answer.partition("/wiki/")[2], capitalise=False) or None
    return None if answer in _NO_ENTITY else tidy_title(answer)


def annotate(
    document: AnnotatedDocument, annotations: Iterable[Annotation], file: str, position: str
) -> Iterator[AnnotatedDocument | Reject]:
    """A reject for each annotation that cannot be used, then the document with the others in order of position."""
    placed: dict[Span, Annotation] = {}
    for annotation in annotations:
        span = _place(annotation, document.text)
        if span is None:
            reason = "mention is not at its offsets" if annotation.mention else "span is empty or outside its text"
        elif span in placed:
            reason = "span is given twice"
        else:
            placed[span] = annotation
            document.repaired += span != annotation[:2]
            continue
        yield Reject(file, position, reason, f"{annotation.start}-{annotation.end} {annotation.mention or ''}".strip())
    for span, annotation in sorted(placed.items()):
        document.mentions.append(span)
        document.entities.append(annotation.title)
        document.qids.append(annotation.qid)
        document.kinds.append(annotation.kind)
    yield document


def _place(annotation: Annotation, text: str) -> Span | None:
    start, end, _, mention, *_ = annotation
    if 0 <= start < end <= len(text):
        found = text[start:end] if mention and end - start <= 10 * len(mention) else ""
        if not mention or found == mention or normalize("NFC", html.unescape(found)) == normalize("NFC", mention):
            return start, end
    if not mention:
        return None
    low, high = max(0, start - _NEARBY), max(0, start + len(mention) + _NEARBY)
    at = text.find(mention, low, high)
    return (at, at + len(mention)) if 0 <= at == text.rfind(mention, low, high) else None
