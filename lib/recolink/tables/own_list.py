"""The user's own entities and deny list, placed among the entities of a build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from recolink.records import Reject
from recolink.release.knowledge_base import Titles
from recolink.sources.deny_list import Denied
from recolink.sources.gold.annotations import title_of
from recolink.sources.own_entities import OwnEntity


class Placed(NamedTuple):
    entity: int
    title: str | None
    """None for an entity of the build, which keeps its own."""
    own: OwnEntity
    related: list[int]


@dataclass
class OwnList:
    placed: list[Placed] = field(default_factory=list)
    denied_names: set[str] = field(default_factory=set)
    denied_entities: set[int] = field(default_factory=set)
    rejects: list[Reject] = field(default_factory=list)
    """Rows that were skipped, and cells that could not be used."""

    @classmethod
    def of(cls, records: list[OwnEntity | Reject], denied: list[Denied], known: Known, first_id: int) -> OwnList:
        """New entities are numbered from `first_id`, in the order of their own ids."""
        listed = cls(rejects=[record for record in records if isinstance(record, Reject)])
        entities = sorted(record for record in records if isinstance(record, OwnEntity))
        listed.placed = list(listed._place(entities, known, first_id))
        listed._deny(denied, known)
        return listed

    @property
    def new(self) -> list[Placed]:
        return [placed for placed in self.placed if placed.title]

    def _place(self, entities: list[OwnEntity], known: Known, next_id: int) -> Iterator[Placed]:
        same = known.entities([entity.same_as for entity in entities])
        taken = known.titles.resolve_typed(entity.name for entity in entities) >= 0
        related = iter(known.entities([title for entity in entities for title in entity.related]))
        names = Counter(entity.name for entity, existing in zip(entities, same, strict=True) if existing < 0)
        claimed: set[int] = set()
        for entity, existing, is_taken in zip(entities, same, taken, strict=True):
            near = self._related(entity, list(islice(related, len(entity.related))), known)
            if existing in claimed:
                self.rejects.append(entity.reject("same_as names the entity of another row", entity.same_as))
            elif existing >= 0:
                claimed.add(existing)
                yield Placed(existing, None, entity, near)
            else:
                if entity.same_as:
                    self.rejects.append(entity.reject("same_as is unknown, so the entity is new", entity.same_as))
                title = entity.name
                while is_taken or names[title] > (title == entity.name):
                    title = f"{title} ({entity.id})"
                    is_taken = known.entities([title]) != [-1]
                yield Placed(next_id, title, entity, near)
                next_id += 1

    def _related(self, entity: OwnEntity, found: list[int], known: Known) -> list[int]:
        for title, resolved in zip(entity.related, found[:], strict=True):
            if resolved < 0:  # A cell that is no title may be several, with commas between them.
                found += (parts := known.entities(title.split(",")) if "," in title else [-1])
                if min(parts) < 0:
                    self.rejects.append(entity.reject("related title is unknown", title))
        return sorted(set(found) - {-1})

    def _deny(self, denied: list[Denied], known: Known) -> None:
        own = {name: p.entity for p in self.placed for name in (p.title, p.own.id) if name}
        for row, existing in zip(denied, known.entities([row.entity for row in denied]), strict=True):
            entities = {existing, own.get(row.entity, -1)} - {-1}
            self.denied_entities |= entities
            self.denied_names |= {row.name} - {""}
            if row.entity != row.name and row.entity and not entities:
                self.rejects.append(Reject(row.file, row.position, "denied entity is unknown", row.entity))


class Known(NamedTuple):
    """The entities of a build, by title and by those QIDs that the lists use."""

    titles: Titles
    by_qid: dict[str, int]

    def entities(self, references: list[str]) -> list[int]:
        """For each title, Wikipedia address or QID, its entity or -1."""
        by_title = self.titles.resolve_typed(title_of(reference) or "" for reference in references).tolist()
        return [self.by_qid.get(qid_in(text), entity) for text, entity in zip(references, by_title, strict=True)]


def qid_in(reference: str) -> str:
    """Of `Q42` or its address at Wikidata. Empty for anything else."""
    last = reference.rpartition("/")[2] if "wikidata.org/" in reference else reference
    return last if last[:1] == "Q" and last[1:].isdecimal() else ""
