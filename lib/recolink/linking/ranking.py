"""The recurrent model: a local ranking, then rounds that each look at the other mentions' best entities."""

import threading
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array
from recolink.linking import features
from recolink.linking.agreement import agreement_features
from recolink.linking.candidates import Column as Found
from recolink.linking.coherence import overlap_features
from recolink.linking.context import Voices, gather_context
from recolink.linking.groups import contenders, fill_leads, softmax
from recolink.linking.habits import habit_features
from recolink.linking.marking import marking_features
from recolink.linking.model import Rankers, Scorer
from recolink.linking.neighbours import neighbour_features
from recolink.linking.reading import Reading, name_trust
from recolink.linking.rivals import rival_features
from recolink.linking.signs import Passages, choice_signs, span_signs, title_signs
from recolink.linking.similarity import similarity_features
from recolink.linking.spelling import spelling_features
from recolink.linking.title_match import TitleText, match_features, usage_features
from recolink.linking.traits import sameness, style_features
from recolink.linking.vectors import vector_features
from recolink.linking.vocabulary import index_words
from recolink.release.knowledge_base import KnowledgeBase

_LEAST_PROBABILITY, _MOST_CONTENDERS = 0.003, 8
_TELLING_WORDS = 6
_COLUMN = {name: column for column, name in enumerate(features.CONFIDENCE)}
_LOCAL_LEADS = np.array([_COLUMN[name] for name in features.LOCAL_LEADS])
_GLOBAL_LEADS = np.array([_COLUMN[name] for name in features.GLOBAL_LEADS])
_scratch = threading.local()


class Round(NamedTuple):
    candidates: Array
    """Those that it ranked, as indexes into the reading's."""
    scores: Array
    backer: Array
    """For each, the row of the context entity that backed it most, or -1."""


class Ranking:
    """The candidates still in the running, the features for the next ranker, and the scores so far."""

    def __init__(self, kb: KnowledgeBase, reading: Reading, paper: bool, explain: bool = False) -> None:
        self.kb, self.reading, self.paper = kb, reading, paper
        self.offsets, self.entity, found = reading.candidates
        self.rows = kb.entities.rows(self.entity)
        self.alive = np.arange(len(self.rows))
        self.telling = {
            words: np.full((len(self.rows) if explain else 0, _TELLING_WORDS), -1) for words in features.WORD_LISTS
        }
        """For each candidate, the tokens that its word lists matched best."""
        self.features = self._local_features()
        # Trees correct a sensible first guess, so a knowledge base too small to learn from still ranks well.
        guess = found[:, Found.prior_as_written] + found[:, Found.coreference] + 0.1 * found[:, Found.variant_prior]
        self.offset = np.log(
            (found[:, Found.prior] if paper else guess) + 0.004 / (1 + found[:, Found.rank_in_dictionary])
        )
        self.rounds: list[Round] = []
        self._backer = np.full(len(self.rows), -1)
        self._score(self.offset)

    @classmethod
    def run(cls, kb: KnowledgeBase, reading: Reading, rankers: Rankers, explain: bool = False) -> "Ranking":
        ranking = cls(kb, reading, rankers.paper, explain)
        for number, scorer in enumerate(rankers.by_round):
            if number:
                ranking.look_around()
            ranking.rank(scorer)
        return ranking

    def rank(self, scorer: Scorer) -> None:
        self._score(scorer.rank(self.features, self.offsets, self.offset))
        self.rounds.append(Round(self.alive, self.scores, self._backer))

    def look_around(self) -> None:
        """Make `features` and `offset` those of the next round."""
        if not self.paper:
            self.offset = self.scores
            if len(self.rounds) == 1:
                self._prune()
        if self.features.shape[1] < len(features.GLOBAL):
            fixed = [self.features, *self._contender_features()]
            self.features = np.empty((len(self.rows), len(features.GLOBAL)), np.float32)
            np.concatenate(fixed, axis=1, out=self.features[:, : len(features.FIXED)])
        entities, totals, reading = self.kb.entities, self.kb.totals, self.reading
        context = gather_context(self._voices(), len(self.top))
        self._backer, marks = np.full(len(self.rows), -1), _marks(totals.entities)
        candidates = (context, self.offsets, self.rows, entities.id)
        outward = overlap_features(
            *candidates, entities.out_links, totals.entities, totals.entities, marks, self._backer
        )
        inward = overlap_features(*candidates, entities.in_links, totals.entities, totals.pages, marks, self._backer)
        agreement = agreement_features(
            context,
            reading.tokens.word,
            self.kb.lexicon.words.rarity,
            reading.mentions,
            self.offsets,
            self.rows,
            entities.title_words,
            entities.title_form,
            marks,
        )
        prose_pages = self.features[:, _COLUMN["prose_pages"]].copy()
        rivals = rival_features(
            self.offsets, self.rows, self.scores, self.probability, prose_pages, entities.context, entities.topic, marks
        )
        first_lead = len(features.GLOBAL) - len(_GLOBAL_LEADS)
        changing = self.features[:, len(features.FIXED) : first_lead]
        np.concatenate([inward, outward, agreement, rivals], axis=1, out=changing)
        fill_leads(self.features, self.offsets, _GLOBAL_LEADS, first_lead)

    def answers(self) -> Array:
        """Each mention's best entity, or -1."""
        return np.append(self.entity, -1)[self.top]

    def confidence_features(self) -> tuple[Array, Array]:
        """For the mentions that have a candidate: features of the best one, and a first guess at its log-odds."""
        top = self.top[self.top >= 0]
        matrix = np.zeros((len(top), len(features.CONFIDENCE)), np.float32)
        matrix[:, : self.features.shape[1]] = self.features[top]
        matrix[:, -3], matrix[:, -2], matrix[:, -1] = (
            self.probability[top],
            self.scores[top],
            self.margin[self.top >= 0],
        )
        guess = 0.9 * self._trust(top)
        return matrix, np.log(guess / (1 - guess))

    def _score(self, scores: Array) -> None:
        self.scores = scores.astype(np.float32)
        self.probability, self.top, self.margin = softmax(self.scores, self.offsets)

    def _prune(self) -> None:
        kept, self.offsets = contenders(self.probability, self.offsets, _LEAST_PROBABILITY, _MOST_CONTENDERS)
        self.alive, self.entity, self.rows = self.alive[kept], self.entity[kept], self.rows[kept]
        self.features, self.offset = self.features[kept], self.offset[kept]
        self._score(self.scores[kept])

    def _trust(self, top: Array) -> Array:
        """The probability of these candidates, less where the name has never been seen to mean them."""
        seen = (self.features[top, _COLUMN["name_links"]] > 0) | (self.features[top, _COLUMN["coreference"]] > 0)
        return self.probability[top] * np.where(seen, np.float32(1), np.float32(0.35))

    def _voices(self) -> Voices:
        reading, answered = self.reading, np.flatnonzero(self.top >= 0)
        mentions, background, top = reading.mentions, reading.background, self.top[answered]
        trust = self._trust(top) * np.where(answered < reading.given, 1, name_trust(reading.mention_features[answered]))
        columns = [
            np.concatenate(parts)
            for parts in (
                (mentions.text[answered], background.text),
                (mentions.first_token[answered], background.first_token),
                (mentions.key[answered], background.key),
                (self.rows[top], self.kb.entities.rows(reading.background_entity)),
                (trust, reading.background_confidence),
                (answered, np.full(len(background.key), -1)),
            )
        ]
        order = np.lexsort((columns[1], columns[0]))
        return Voices(*(column[order] for column in columns))

    def _local_features(self) -> Array:
        entities, reading, tokens = self.kb.entities, self.reading, self.reading.tokens
        rarity = self.kb.lexicon.words.rarity
        vocabulary = index_words(tokens, rarity)
        candidates = (reading.mentions, self.offsets, self.rows)
        matrix = np.empty((len(self.rows), len(features.LOCAL)), np.float32)
        first_lead = len(features.LOCAL) - len(_LOCAL_LEADS)
        blocks = [
            reading.candidates.features,
            spelling_features(
                tokens,
                vocabulary,
                rarity,
                *candidates,
                entities.letters,
                entities.spelling,
                entities.title_words,
                _marks(0),
            ),
            *(
                similarity_features(vocabulary, tokens.text_tokens, *candidates, getattr(entities, words), telling)
                for words, telling in self.telling.items()
            ),
            neighbour_features(tokens, *candidates, entities.neighbours, entities.usage, reading.candidates.features),
            np.repeat(reading.mention_features, np.diff(self.offsets), axis=0),
            self._entity_features(),
        ]
        np.concatenate(blocks, axis=1, out=matrix[:, :first_lead])
        fill_leads(matrix, self.offsets, _LOCAL_LEADS, first_lead)
        return matrix

    def _contender_features(self) -> list[Array]:
        """Those that no round changes, and that are not worth their time for the candidates that were pruned."""
        lexicon, entities, rows = self.kb.lexicon, self.kb.entities, self.rows
        tokens, mentions = self.reading.tokens, self.reading.mentions
        spans = span_signs(tokens, lexicon.words.rarity, mentions)
        best = np.zeros((len(self.top), self.features.shape[1]), np.float32)
        best[self.top >= 0] = self.features[self.top[self.top >= 0]]
        marking = marking_features(self.reading, best, best[:, _COLUMN["spelt_as_title"]])
        titles = TitleText.of(entities.titles(rows), lexicon.alphabet)
        title_words, passages = title_signs(entities.title_words, rows), Passages.of(tokens, lexicon.words.rarity)
        choices = choice_signs(tokens, mentions, self.offsets, titles, title_words)
        return [
            vector_features(lexicon.vectors, spans, self.offsets, title_words),
            habit_features(lexicon.vectors, spans, passages, passages.around(mentions), self.offsets, choices),
            style_features(tokens, mentions, self.offsets, titles),
            *(sameness(getattr(entities, words), rows) for words in features.LINK_WORDS),
            np.repeat(marking, np.diff(self.offsets), axis=0),
            match_features(tokens, mentions, self.offsets, titles),
            usage_features(lexicon.dictionary, mentions, self.offsets, titles, self.entity, entities.link_count[rows]),
        ]

    def _entity_features(self) -> Array:
        entities, rows = self.kb.entities, self.rows
        links = entities.link_count[rows] + np.float32(1)
        under_this_name = self.reading.candidates.features[:, Found.name_links]
        shares = (
            counts / links for counts in (under_this_name, entities.in_links.size[rows], entities.neighbours.size[rows])
        )
        return np.stack(
            [(links - 1) / max(self.kb.totals.links, 1), np.log(links), entities.type[rows], *shares], axis=1
        )


def _marks(size: int) -> Array:
    """Zeros that a kernel may write on, if it clears them again."""
    size = max(size, 1 << 16)
    if len(getattr(_scratch, "marks", ())) < size:
        _scratch.marks = np.zeros(size, np.uint64)
    return _scratch.marks
