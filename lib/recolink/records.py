"""The records that pass between readers, the linker and the tables."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

Span = tuple[int, int]
"""Start and end, in code points."""

BATCH_CHARACTERS = 200_000
"""The linker is fastest on batches of documents with about this much text."""

EntityType = Literal["other", "person", "place", "organisation"]
PageKind = Literal["article", "redirect", "disambiguation", "category"]


@dataclass(slots=True)
class Document:
    """A text to link. Without `mentions`, the linker finds them."""

    id: str
    text: str
    mentions: list[Span] | None = None
    url: str | None = None
    fetch_time: datetime | None = None
    file: str | None = None
    offset: int | None = None


@dataclass(slots=True)
class GoldDocument:
    """A text with the right title for each mention, or None where the answer is in no knowledge base."""

    id: str
    text: str
    mentions: list[Span]
    entities: list[str | None]


class Link(NamedTuple):
    """A mention and its entity. `entity` is None where no candidate is likely enough."""

    start: int
    end: int
    mention: str
    entity: str | None
    confidence: float
    """The probability that the best candidate is right, whether or not it is given as the answer."""
    page_id: int | None = None
    qid: str | None = None
    type: EntityType | None = None
    own_id: str | None = None
    """The id from the user's own list of entities."""


class Reject(NamedTuple):
    """A record that could not be used. `reason` is a short fixed phrase that counts are grouped by."""

    file: str
    position: str
    reason: str
    detail: str = ""


class PageLink(NamedTuple):
    """A link on a page. One outside the prose, as in a template, table or caption, has the offsets -1."""

    target: str
    anchor: str
    start: int
    end: int


@dataclass(slots=True)
class Page:
    """An encyclopedia page, from Wikipedia or Baike. A disambiguation page's links are the senses that it lists."""

    title: str
    page_id: int
    kind: PageKind = "article"
    redirect: str | None = None
    text: str = ""
    links: list[PageLink] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    infobox: str | None = None
    facts: list[tuple[str, str]] = field(default_factory=list)
    """Infobox fields, where the language has a use for them."""
    names: list[str] = field(default_factory=list)
    """Other names of the subject: the bold names of the lead, or synonyms."""


def rejects_as_json_lines(rejects: Iterable[Reject]) -> bytes:
    return "".join(json.dumps(reject._asdict(), ensure_ascii=False) + "\n" for reject in rejects).encode(
        errors="replace"
    )
