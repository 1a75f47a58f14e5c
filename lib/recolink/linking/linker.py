"""The linker that Python, Spark and `explain` all use."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from recolink.compiled import Array
from recolink.errors import RecolinkError
from recolink.linking.denial import Denial
from recolink.linking.detection import detect, entity_confidence
from recolink.linking.explanation import Explanation, ranked_candidates
from recolink.linking.limits import check_document
from recolink.linking.model import Model, Rankers
from recolink.linking.ranking import Ranking
from recolink.linking.reading import Reading
from recolink.records import Link, Span
from recolink.release.arrays import find_row
from recolink.release.home import Home
from recolink.release.knowledge_base import ENTITY_TYPES, Entities, KnowledgeBase, Lexicon, Titles, Totals
from recolink.release.manifest import Manifest
from recolink.storage import Location
from recolink.text.language import language_of
from recolink.text.names import GENERATED, word_roles
from recolink.text.tokens import name_keys

MIN_CONFIDENCE = 0.5
_MIN_CONFIDENCE_WHEN_FOUND = 0.35
"""Lower, as it is a product of two probabilities. It was chosen on news pages of the web."""
_LEAST_NAME_PROBABILITY = 0.4
Spans = Sequence[Span] | None

LINKS_SCHEMA = pa.schema(
    [
        ("document", pa.int32()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("mention", pa.string()),
        ("entity", pa.string()),
        ("confidence", pa.float64()),
        ("page_id", pa.int64()),
        ("qid", pa.string()),
        ("type", pa.string()),
        ("own_id", pa.string()),
    ]
)


class Candidate(NamedTuple):
    entity: str
    links: float
    """Links to it under this name, and a fraction for a title or alias."""
    prior: float
    generated: bool
    """Whether the abbreviator proposed this name for it."""


class _Decisions(NamedTuple):
    ranking: Ranking
    mention: Array
    text: Array
    start: Array
    end: Array
    answer: Array
    confidence: Array


class Linker:
    """Links text with one release. It needs neither Spark nor Java, and threads may share it."""

    def __init__(self, folder: Location) -> None:
        self.folder = folder
        self.manifest = manifest = Manifest.read(folder)
        self.release_id, self.language = manifest.id, manifest.language
        totals = Totals(manifest.entities, manifest.pages, manifest.links)
        self.kb = KnowledgeBase(Lexicon.open(folder), Entities(folder), totals)
        self.denial = Denial.open(folder, manifest, self.kb.lexicon.alphabet)
        self.model = Model.load(folder / "models", manifest.rounds, manifest.model == "paper")

    @classmethod
    def load(cls, home: str | os.PathLike[str] | Location, release: str | None = None) -> Linker:
        """The current release of a home, or the one named."""
        return cls(Home.at(home).release(release))

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | Location) -> Linker:
        """The release in this folder."""
        return cls(Location.of(folder))

    def link(
        self, text: str, spans: Spans = None, min_confidence: float | None = None, own_only: bool = False
    ) -> list[Link]:
        """One link for each span, in their order. Without spans, one for each name that it finds.

        With `own_only`, only links to the user's own entities are given.
        """
        _, *columns = self._columns([text], self._decide([text], [spans]), min_confidence, own_only)
        links = list(map(Link, *columns))
        if spans is None:
            return links
        by_span = {link[:2]: link for link in links}
        return [by_span[start, end] for start, end in spans if (start, end) in by_span]

    def link_batch(
        self,
        texts: Sequence[str],
        spans: Sequence[Spans] | None = None,
        min_confidence: float | None = None,
        own_only: bool = False,
    ) -> pa.Table:
        """The links of many texts in order of position, with `document` as the index of the text."""
        columns = self._columns(texts, self._decide(texts, spans), min_confidence, own_only)
        return pa.table(columns, schema=LINKS_SCHEMA)

    def explain(self, text: str, spans: Spans = None, min_confidence: float | None = None) -> list[Explanation]:
        """Each link in order of position, with its candidates, their scores in each round, and what backed them."""
        return self.explain_batch([text], [spans], min_confidence)[0]

    def explain_batch(
        self,
        texts: Sequence[str],
        spans: Sequence[Spans] | None = None,
        min_confidence: float | None = None,
        without: str | None = None,
    ) -> list[list[Explanation]]:
        """`without` names one of the manifest's ablations, to rank with in place of the full model."""
        rankers = self.model.rankers
        if without is not None:
            if without not in self.manifest.ablations:
                raise RecolinkError(f"{self.folder}: no rankers without '{without}'; train with it in train.ablations")
            rankers = Rankers.load(self.folder / "models", min(2, len(rankers.by_round)), rankers.paper, without)
        decisions = self._decide(texts, spans, rankers, explain=True)
        documents, *columns = self._columns(texts, decisions, min_confidence, own_only=False)
        candidates = ranked_candidates(decisions.ranking, "\n".join(texts), decisions.mention, self.denial)
        explanations: list[list[Explanation]] = [[] for _ in texts]
        for document, link, ranked in zip(documents, map(Link, *columns), candidates, strict=True):
            explanations[document].append(Explanation(link, ranked))
        return explanations

    def resolve(self, title: str) -> str | None:
        """The entity that a title stands for, through redirects. Underscores may stand for spaces."""
        entities = self._titles.resolve_typed([title])
        return next(iter(self.kb.entities.strings("title", entities[entities >= 0])), None)

    def candidates(self, name: str) -> list[Candidate]:
        """What the dictionary has seen under a name, the most linked first."""
        return list(self._candidates(name))

    def _candidates(self, name: str) -> Iterator[Candidate]:
        names = self.kb.lexicon.dictionary
        key = name_keys([name], self.kb.lexicon.alphabet)[0]
        if (row := find_row(names.key, key)) >= 0 and key not in self.denial.keys:
            entries = np.arange(names.first_entry[row], names.first_entry[row + 1])
            entries = entries[(names.weight[entries] > 0) & ~self.denial.has(names.entity[entries])]
            for entry, title in zip(entries, self.kb.entities.strings("title", names.entity[entries]), strict=True):
                weight = float(names.weight[entry])
                yield Candidate(title, weight, weight / float(names.total[row]), bool(names.sources[entry] & GENERATED))

    @cached_property
    def _titles(self) -> Titles:
        return Titles.open(self.folder)

    def _decide(
        self, texts: Sequence[str], spans: Sequence[Spans] | None, rankers: Rankers | None = None, explain: bool = False
    ) -> _Decisions:
        if isinstance(texts, str):
            raise RecolinkError("a batch is a list of texts; for one text, use link or explain")
        spans = [None] * len(texts) if spans is None else spans
        if len(spans) != len(texts):
            raise RecolinkError(
                f"{len(texts)} texts have {len(spans)} lists of spans; give None for a text without any"
            )
        for document in zip(texts, spans, strict=True):
            check_document(*document)
        spans = [given if given is None else sorted({(start, end) for start, end in given}) for given in spans]
        rankers = rankers or self.model.rankers
        reading = Reading(self.kb.lexicon, language_of(self.language), texts, spans, expand=not rankers.paper)
        ranking = Ranking.run(self.kb, reading, rankers, explain)
        confidence = entity_confidence(ranking, self.model.confidence)
        mention = np.arange(reading.given)
        names, sureness = reading.mentions.take(mention), confidence[mention]
        if len(reading.found.key):
            chosen, is_name = detect(ranking, confidence, self.model.detector, _LEAST_NAME_PROBABILITY)
            names = names.join(reading.found.take(chosen))
            mention = np.concatenate([mention, reading.mention_of_found[chosen]])
            sureness = np.concatenate([sureness, is_name * confidence[reading.mention_of_found[chosen]]])
        answers, share = self.denial.answers(ranking)
        denied = self.denial.covers(ranking, word_roles(language_of(self.language)), names)
        answer, sureness = np.where(denied, -1, answers[mention]), sureness * share[mention] * ~denied
        order = np.argsort(names.text, kind="stable")
        order = order[~denied[order] | (order < reading.given)]  # A given span keeps its row.
        mention[denied] = -1
        text, origin = names.text[order], reading.tokens.text_start[names.text[order]]
        return _Decisions(
            ranking,
            mention[order],
            text,
            names.start[order] - origin,
            names.end[order] - origin,
            answer[order],
            sureness[order],
        )

    def _columns(
        self, texts: Sequence[str], decisions: _Decisions, min_confidence: float | None, own_only: bool
    ) -> list[list[Any]]:
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise RecolinkError(f"min_confidence is {min_confidence}; it must be from 0 to 1")
        found = decisions.mention >= decisions.ranking.reading.given
        least = (
            np.where(found, _MIN_CONFIDENCE_WHEN_FOUND, MIN_CONFIDENCE) if min_confidence is None else min_confidence
        )
        entities, answer = self.kb.entities, decisions.answer
        confidence = decisions.confidence.astype(np.float64).round(4)
        sure = (answer >= 0) & (confidence >= least)
        rows, flags = entities.rows(answer[sure]), sure.tolist()

        def where_sure(values: list[Any]) -> list[Any]:
            remaining = iter(values)
            return [(next(remaining) or None) if is_sure else None for is_sure in flags]

        text, start, end = decisions.text.tolist(), decisions.start.tolist(), decisions.end.tolist()
        columns = [
            text,
            start,
            end,
            [texts[number][first:last] for number, first, last in zip(text, start, end, strict=True)],
            where_sure(entities.strings("title", rows)),
            confidence.tolist(),
            where_sure(entities.page_id[rows].tolist()),
            where_sure(entities.strings("qid", rows)),
            where_sure(_types(entities, rows)),
            where_sure(entities.strings("own_id", rows)),
        ]
        if own_only:
            return [[value for value, own in zip(column, columns[-1], strict=True) if own] for column in columns]
        return columns


def _types(entities: Entities, rows: Array) -> list[str | None]:
    """Without a page, `other` only says that the title gave no hint."""
    types = (ENTITY_TYPES[kind] for kind in entities.type[rows].tolist())
    return [
        kind if kind != "other" or page else None
        for kind, page in zip(types, entities.has_page[rows].tolist(), strict=True)
    ]


@lru_cache(maxsize=2)
def shared_linker(folder: Location) -> Linker:
    """One linker for all the tasks of a worker process."""
    return Linker.open(folder)
