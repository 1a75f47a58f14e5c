"""A batch of texts read with the dictionary alone: its names, the mentions to rank, and their candidates."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from recolink.compiled import Array, kernel
from recolink.linking.candidates import find_candidates
from recolink.linking.hash_table import in_text, new_table, slot_of
from recolink.linking.name_features import Column, name_features
from recolink.linking.names import Names, given_names, match_names
from recolink.records import Span
from recolink.release.knowledge_base import Lexicon
from recolink.text.language import Language
from recolink.text.names import word_roles
from recolink.text.tokens import tokenize

_LEAST_LINK_PROBABILITY = 0.02


class Reading:
    """`mentions` are the given spans, then one occurrence of each name in the texts that came without spans."""

    def __init__(
        self,
        lexicon: Lexicon,
        language: Language,
        texts: Sequence[str],
        spans: Sequence[Sequence[Span] | None],
        expand: bool = True,
        hidden: Array | None = None,
    ) -> None:
        """`hidden` has an entity, or -1, for each given span: it is treated as missing from the knowledge base."""
        dictionary, roles = lexicon.dictionary, word_roles(language)
        self.tokens = tokens = tokenize(texts, language, lexicon.alphabet)
        text = np.repeat(np.arange(len(texts)), [len(given) if given is not None else 0 for given in spans])
        bounds = np.array([*chain.from_iterable(given for given in spans if given is not None)], np.int64)
        start, end = np.ascontiguousarray((bounds.reshape(-1, 2) + tokens.text_start[text, None]).T)
        given = given_names(tokens, dictionary.key, text, start, end)
        self.given = len(text)

        self.matches = match_names(tokens, dictionary.key, roles)
        looks = name_features(tokens, lexicon.words, dictionary, roles, self.matches)
        likely, enclosed_by = _filter(self.matches, looks, given, len(tokens.word))
        if not language.spaced:  # Editors link the 成都 of 成都理工大学, so the detector cannot learn to leave it.
            likely &= looks[:, Column.capitalised_after] < 1
        raw = np.array([given is None for given in spans], bool)[self.matches.text]

        found = np.flatnonzero(likely & raw)
        self.found, self.found_features, self.enclosed_by = self.matches.take(found), looks[found], enclosed_by[found]
        """Each occurrence that the detector is to judge."""
        ranked, self.mention_of_found = _one_of_each_name(self.found, self.found_features)
        self.mention_of_found += self.given
        self.mentions = given.join(self.found.take(ranked))
        given_looks = name_features(tokens, lexicon.words, dictionary, roles, given)
        self.mention_features = np.concatenate([given_looks, self.found_features[ranked]])
        unseen = np.full(len(self.mentions.key), -1)
        unseen[: self.given] = -1 if hidden is None else hidden
        others, other_looks = (self.matches, looks) if expand else (self.found, self.found_features)
        names = given.join(others)
        personal = np.append(given_looks[:, Column.is_personal], other_looks[:, Column.is_personal]) > 0
        self.candidates = find_candidates(tokens, dictionary, roles, self.mentions, names, personal, unseen, expand)

        # Where spans are given, the text's other names still tell what it is about.
        telling = likely & ~raw & expand & (looks[:, Column.name_weight] > 0) & (enclosed_by == 0)
        unmarked, looks = self.matches.take(telling), looks[telling]
        top = dictionary.first_entry[unmarked.row]
        confidence = dictionary.weight[top] / (looks[:, Column.name_weight] + 0.5) * name_trust(looks)
        sure = confidence > 0.3
        self.background, self.background_entity = unmarked.take(sure), dictionary.entity[top[sure]]
        self.background_confidence = confidence[sure]

    def entities(self) -> Array:
        """All that ranking will ask the knowledge base about."""
        return np.union1d(self.candidates.entity, self.background_entity)


def name_trust(looks: Array) -> Array:
    """A rough chance that a match is a name at all, before the detector has seen it."""
    alone = (looks[:, Column.capitalised_before] < 0.8) & (looks[:, Column.capitalised_after] < 0)
    return np.minimum(0.25 + 3 * looks[:, Column.link_probability], 0.9) * np.where(alone, 1, 0.4)


@kernel
def _filter(matches: Names, looks: Array, given: Names, tokens: int) -> tuple[Array, Array]:
    """Which matches are worth ranking, and the best link probability of a longer name around each."""
    taken = np.zeros(tokens, np.bool_)
    for i in range(len(given.key)):
        taken[given.first_token[i] : given.end_token[i]] = True
    likely, enclosed_by = np.zeros(len(matches.key), np.bool_), np.zeros(len(matches.key), np.float32)
    for i in range(len(matches.key)):
        first, end, look = matches.first_token[i], matches.end_token[i], looks[i]
        if matches.row[i] < 0 or look[Column.is_date] or taken[first] or taken[end - 1]:
            continue
        always_capitalised = look[Column.least_capital_share] > 0.85 and look[Column.letter_case] > 0
        if look[Column.name_weight] == 0:  # Only a short form: a surname, or an acronym.
            likely[i] = (
                look[Column.capitalised_before] < 0.8
                and look[Column.capitalised_after] < 0
                and (always_capitalised or (end - first > 1 and look[Column.most_capital_share] > 0.85))
            )
        else:
            opens_sentence = end - first == 1 and look[Column.place_in_line] and look[Column.least_capital_share] < 0.2
            linked = look[Column.link_probability] >= _LEAST_LINK_PROBABILITY
            likely[i] = (linked or always_capitalised) and not opens_sentence
    for i in range(len(matches.key)):
        if not likely[i] or looks[i, Column.name_weight] == 0:
            continue
        inner = i
        while inner > 0 and matches.first_token[inner - 1] == matches.first_token[i]:
            inner -= 1
        while inner < len(matches.key) and matches.first_token[inner] < matches.end_token[i]:
            if inner != i and matches.end_token[inner] <= matches.end_token[i]:
                enclosed_by[inner] = max(enclosed_by[inner], looks[i, Column.link_probability])
            inner += 1
    for i in range(len(matches.key)):
        likely[i] &= enclosed_by[i] < 0.6
    return likely, enclosed_by


@kernel
def _one_of_each_name(found: Names, looks: Array) -> tuple[Array, Array]:
    """The first occurrence of each name that stands clear of other capitals, and which of those each one repeats."""
    table = new_table(len(found.key))
    number, group = np.zeros(len(table), np.int64), np.empty(len(found.key), np.int64)
    chosen, crowding = np.empty(len(found.key), np.int64), np.empty(len(found.key), np.int64)
    count = 0
    for i in range(len(found.key)):
        # US and Us share a key, and are not one name.
        key = in_text(
            found.text[i], found.key[i] + (looks[i, Column.letter_case] == 2 and looks[i, Column.name_length] < 5)
        )
        slot = slot_of(table, key)
        crowd = int(looks[i, Column.capitalised_before] >= 0) + int(looks[i, Column.capitalised_after] >= 0)
        if table[slot] == 0:
            table[slot], number[slot], crowding[count] = key, count, 3
            count += 1
        group[i] = number[slot]
        if crowd < crowding[group[i]]:
            chosen[group[i]], crowding[group[i]] = i, crowd
    return chosen[:count], group
