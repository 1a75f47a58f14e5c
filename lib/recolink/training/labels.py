"""Every mention on a page, worked out from the links that its editors made.

An editor links a name once and skips familiar ones. A reader of news wants each occurrence.
"""

from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, kernel
from recolink.linking.hash_table import new_table, slot_of
from recolink.linking.name_features import PROPER, Column, name_features
from recolink.linking.names import Names, given_names, match_names
from recolink.release.arrays import find_row
from recolink.release.knowledge_base import Dictionary, Lexicon
from recolink.text import names as forms
from recolink.text.language import Language
from recolink.text.names import MAX_FORMS, core_tokens, short_forms, word_roles
from recolink.text.tokens import CAPITAL, CASELESS, Tokens, tokenize

COMMON_NOUN, LINKED, REPEATED, SHORTENED, USUAL_SENSE, FAMILIAR = range(6)
"""How a mention is known. All but the first are names. The entity of the last two is the dictionary's first:
an editor skips a familiar name because it has its usual sense, if it has one.
"""
_UNCLEAR = -2


class Labels(NamedTuple):
    """In order of position."""

    start: Array
    end: Array
    entity: Array
    origin: Array
    key: Array
    source_key: Array
    """Of the name that a repeated or shortened mention was traced to."""
    links: Array
    """About how many links the other pages have to its entity, under that name or else its own."""


class Subject(NamedTuple):
    """What a page is about."""

    entity: int
    names: list[str]
    is_person: bool


def label_page(lexicon: Lexicon, language: Language, text: str, links: Array, subject: Subject) -> Labels:
    """`links` has rows of start, end and entity."""
    dictionary, roles = lexicon.dictionary, word_roles(language)
    tokens = tokenize([text, *subject.names], language, lexicon.alphabet)
    # The subject's names follow the text, as if they were links to the page itself.
    owner = np.append(np.zeros(len(links), np.int64), np.arange(1, len(subject.names) + 1))
    start, end = np.append(links[:, 0], tokens.text_start[1:-1]), np.append(links[:, 1], tokens.text_start[2:] - 1)
    sources, entity = (
        given_names(tokens, dictionary.key, owner, start, end),
        np.append(links[:, 2], [subject.entity] * len(subject.names)),
    )
    source_looks = name_features(tokens, lexicon.words, dictionary, roles, sources)
    is_name = _are_names(tokens, sources, source_looks)
    is_person = np.where(owner > 0, subject.is_person, source_looks[:, Column.is_personal] > 0)

    matches = match_names(tokens, dictionary.key, roles)
    matches = matches.take(np.flatnonzero(matches.text == 0))
    matches = matches.take(np.argsort(matches.start - matches.end, kind="stable"))  # The longest claim tokens first.
    looks = name_features(tokens, lexicon.words, dictionary, roles, matches)
    entity = entity.astype(np.int64)
    traced = _trace(
        tokens, lexicon.words.capital_share, dictionary, roles, sources, entity, is_name, is_person, matches, looks
    )

    linked = np.stack([start, end, entity, np.where(is_name, LINKED, COMMON_NOUN), sources.key, sources.key], axis=1)
    rows = np.concatenate([linked[: len(links)], traced])
    start, end, entity, origin, key, source_key = rows[np.argsort(rows[:, 0], kind="stable")].T.copy()
    return Labels(start, end, entity, origin, key, source_key, _links_under(dictionary, source_key, entity))


@kernel
def _links_under(dictionary: Dictionary, keys: Array, entities: Array) -> Array:
    links = np.zeros(len(keys), np.float32)
    for i in range(len(keys)):
        row = find_row(dictionary.key, keys[i])
        if row >= 0:
            for entry in range(dictionary.first_entry[row], dictionary.first_entry[row + 1]):
                if dictionary.entity[entry] == entities[i]:
                    links[i] = dictionary.weight[entry]
    return links


def _are_names(tokens: Tokens, spans: Names, looks: Array) -> Array:
    shape = np.append(tokens.shape, 0)
    opens_sentence = (looks[:, Column.place_in_line] > 0) & (looks[:, Column.most_capital_share] < 0.3)
    capitalised = (shape[spans.first_token] & (CAPITAL | CASELESS) > 0) | (shape[spans.end_token - 1] & CAPITAL > 0)
    whole = (looks[:, Column.name_words] < 3) & (shape[spans.end_token - 1] & 0xF == 0)  # As in "French cuisine".
    return capitalised & ~opens_sentence & ~whole & (looks[:, Column.is_date] == 0) & (spans.key > 0)


@kernel
def _trace(
    tokens: Tokens,
    capital_share: Array,
    dictionary: Dictionary,
    roles: Array,
    sources: Names,
    entity: Array,
    is_name: Array,
    is_person: Array,
    matches: Names,
    looks: Array,
) -> Array:
    table = new_table(len(entity) * MAX_FORMS)
    meaning, source, form = (
        np.zeros(len(table), np.int64),
        np.zeros(len(table), np.int64),
        np.zeros(len(table), np.int64),
    )
    keys, kinds = np.zeros(MAX_FORMS + 1, np.int64), np.zeros(MAX_FORMS + 1, np.int64)
    taken = np.zeros(len(tokens.word), np.bool_)
    for i in range(len(entity)):
        taken[sources.first_token[i] : sources.end_token[i]] = True
        if not is_name[i]:
            continue
        first, end = core_tokens(tokens, roles, sources.first_token[i], sources.end_token[i])
        keys[0], kinds[0] = sources.key[i], 0
        # Obama stands for Barack Obama and Sony for Sony Music, but not Africa for South Africa.
        proper_first = capital_share[tokens.word[first]] > PROPER
        proper_last = capital_share[tokens.word[end - 1]] > 205
        for j in range(1 + short_forms(tokens, first, end, keys[1:], kinds[1:])):
            surname = kinds[j] == forms.SUFFIX and proper_first and (proper_last or sources.text[i] > 0)
            brand = kinds[j] == forms.PREFIX and proper_first and not proper_last and sources.text[i] > 0
            if not (kinds[j] in (0, forms.ACRONYM, forms.BEFORE_COMMA) or surname or brand):
                continue
            slot = slot_of(table, keys[j])
            if table[slot] == 0 or (kinds[j] == 0 and form[slot] != 0):
                table[slot], meaning[slot], source[slot], form[slot] = keys[j], entity[i], i, kinds[j]
            elif meaning[slot] != entity[i] and (kinds[j] == 0 or form[slot] != 0):
                meaning[slot] = _UNCLEAR

    found, count = np.empty((len(matches.key), 6), np.int64), 0
    for i in range(len(matches.key)):
        first, end, row, look = matches.first_token[i], matches.end_token[i], matches.row[i], looks[i]
        free = look[Column.capitalised_before] < 0.8 and look[Column.capitalised_after] < 0 and not look[Column.is_date]
        for token in range(first, end):
            free &= not taken[token]
        if not free or (end - first == 1 and look[Column.place_in_line] and look[Column.least_capital_share] < 0.3):
            continue
        slot, weight = slot_of(table, matches.key[i]), look[Column.name_weight]
        top = np.int64(dictionary.first_entry[row]) if weight > 0 else -1
        proper = look[Column.least_capital_share] > 0.85 or (end - first > 1 and look[Column.most_capital_share] > 0.85)
        usual = (weight >= 4 or (proper and end - first > 1 and weight > 0)) and look[Column.capitalised_before] < 0.5
        familiar = usual and look[Column.link_probability] >= (0.02 if proper else 0.25)
        fits = table[slot] != 0 and (form[slot] != forms.ACRONYM or look[Column.letter_case] == forms.CAPITALS)
        clear = meaning[slot] != _UNCLEAR
        well_known = weight >= 30 and dictionary.weight[top] >= 0.7 * weight
        if fits and well_known and dictionary.entity[top] != meaning[slot]:
            # Ford is Gerald Ford where he is named, but Chicago is seldom the University of Chicago.
            clear &= form[slot] != forms.SUFFIX or is_person[source[slot]]
            fits = form[slot] != forms.PREFIX
        if fits and clear:
            answer, origin = meaning[slot], SHORTENED if form[slot] else REPEATED
        elif fits or familiar:
            plain = not fits and proper and weight >= 20 and dictionary.weight[top] > 0.6 * weight
            answer, origin = np.int64(dictionary.entity[top]) if top >= 0 else -1, USUAL_SENSE if plain else FAMILIAR
        else:
            continue
        taken[first:end] = True
        source_key = sources.key[source[slot]] if table[slot] else 0
        for column, value in enumerate((matches.start[i], matches.end[i], answer, origin, matches.key[i], source_key)):
            found[count, column] = value
        count += 1
    return found[:count]
