"""Each mention's candidates, and what the dictionary and the text's other names say of them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.hash_table import in_text, new_table, slot_of
from recolink.linking.names import Names
from recolink.release.arrays import find_row
from recolink.release.knowledge_base import Dictionary
from recolink.text import names as forms
from recolink.text.names import MAX_FORMS, core_tokens, letter_case, loose_key, short_forms
from recolink.text.tokens import LETTER_S, Tokens, span_key, spelling_key

_MAX_ADDED = 24
"""Candidates beside those that the dictionary lists for the name itself."""
_MAX_CHAIN = 6
_WELL_KNOWN = 8
"""A name with this many links is rarely used for an entity that it never linked to."""


class Column(IntEnum):
    prior = 0
    name_links = 1
    coreference = 2
    prior_as_written = 3
    """From links in prose with this case and spelling, each page counted once."""
    capitalised_share = 4
    rank_in_dictionary = 5
    is_title = 6
    is_bare_title = 7
    is_other_name = 8
    is_beginning = 9
    is_ending = 10
    is_acronym = 11
    route = 12
    variant_prior = 13
    chain_form = 14
    enclosing_prior = 15
    named_elsewhere = 16
    all_name_links = 17
    candidates = 18
    has_unknown_longer_name = 19
    prose_pages = 20
    spelling_share = 21
    singular_prior = 22
    surname_prior = 23
    """Under a personal name in the text that ends with this one."""
    is_a_surname_here = 24


_COLUMNS = len(Column)


# How a candidate was found. Numba would compile a step again for each plain int that it is called with.
_NAME, _CORE, _CHAIN, _SINGULAR, _LOOSE, _PART = map(int64, range(6))


class Candidates(NamedTuple):
    offsets: Array
    """Where each mention's candidates begin, and the end."""
    entity: Array
    features: Array


class _Chains(NamedTuple):
    """For each short form in a text, a linked list of the longer names that it may stand for."""

    table: Array
    head: Array
    following: Array
    name: Array
    form: Array
    personal: Array
    """By name."""


def find_candidates(
    tokens: Tokens,
    dictionary: Dictionary,
    roles: Array,
    mentions: Names,
    others: Names,
    personal: Array,
    hidden: Array,
    expand: bool,
) -> Candidates:
    """`others` are all the names of the batch, and `personal` says which of them look like a person's.

    `hidden` is an entity, or -1, that each mention must not find.
    Without `expand`, the candidates are those of the paper: what the dictionary has seen under this very name.
    """
    chains = _Chains(*_index_chains(tokens, roles, others), personal)
    widest = int(
        np.max(
            dictionary.first_entry[mentions.row + 1] - dictionary.first_entry[mentions.row],
            initial=0,
            where=mentions.row >= 0,
        )
    )
    found = Candidates(*_collect(tokens, dictionary, roles, mentions, others, chains, hidden, expand, max(widest, 64)))
    _add_other_names(dictionary, mentions, others, found)
    return found


@kernel
def _index_chains(tokens: Tokens, roles: Array, names: Names) -> tuple[Array, Array, Array, Array, Array]:
    capacity = 0
    for i in range(len(names.key)):
        capacity += min(3 * (names.end_token[i] - names.first_token[i]), MAX_FORMS)
    seen, table = new_table(len(names.key)), new_table(capacity)
    head, length = np.zeros(len(table), np.int64), np.zeros(len(table), np.int64)
    following, name = np.zeros(capacity + 1, np.int64), np.zeros(capacity + 1, np.int64)
    form, keys, kinds = np.zeros(capacity + 1, np.int64), np.zeros(MAX_FORMS, np.int64), np.zeros(MAX_FORMS, np.int64)
    count = 0
    for i in range(len(names.key)):
        key = in_text(names.text[i], names.key[i])
        slot = slot_of(seen, key)
        if seen[slot] or names.end_token[i] - names.first_token[i] < 2:
            continue
        seen[slot] = key
        first, end = core_tokens(tokens, roles, names.first_token[i], names.end_token[i])
        for j in range(short_forms(tokens, first, end, keys, kinds)):
            key = in_text(names.text[i], keys[j])
            slot = slot_of(table, key)
            if length[slot] < _MAX_CHAIN:
                count += 1
                following[count], name[count], form[count] = head[slot], i, kinds[j]
                table[slot], head[slot] = key, count
                length[slot] += 1
    return table, head, following, name, form


@kernel
def _collect(
    tokens: Tokens,
    dictionary: Dictionary,
    roles: Array,
    mentions: Names,
    others: Names,
    chains: _Chains,
    hidden: Array,
    expand: bool,
    widest: int,
) -> tuple[Array, Array, Array]:
    first_entry, weight = dictionary.first_entry, dictionary.weight
    offsets = np.zeros(len(mentions.key) + 1, np.int64)
    entity = np.empty(len(mentions.key) * (widest + _MAX_ADDED), np.int64)
    features = np.empty((len(entity), _COLUMNS), np.float32)
    for i in range(len(mentions.key)):
        begin = offsets[i]
        found, out = entity[begin : begin + widest + _MAX_ADDED], features[begin : begin + widest + _MAX_ADDED]
        first, end = core_tokens(tokens, roles, mentions.first_token[i], mentions.end_token[i])
        row, core_row, key = find_row(dictionary.key, mentions.key[i]), -1, mentions.key[i]
        if expand and key and 0 < end - first < mentions.end_token[i] - mentions.first_token[i]:
            key = span_key(tokens.folded, tokens.classes, tokens.start[first], tokens.end[end - 1])
            core_row = find_row(dictionary.key, key)
            if core_row >= 0 and (row < 0 or dictionary.total[row] == 0):
                row, core_row = core_row, row
        case, spelling = letter_case(tokens.shape, first, end), spelling_key(tokens, mentions.start[i], mentions.end[i])
        count, total = _add_own(dictionary, row, case, spelling, hidden[i], expand, found[:widest], out)

        unknown_longer = is_surname = False
        link = chains.head[slot_of(chains.table, in_text(mentions.text[i], key))]
        while link:
            longer, form = chains.name[link], chains.form[link]
            longer_row, link = others.row[longer], chains.following[link]
            encloses = others.start[longer] <= mentions.start[i] and mentions.end[i] <= others.end[longer]
            if form == forms.ACRONYM and case == forms.LOWER_CASE:
                continue
            as_surname = form == forms.SUFFIX and chains.personal[longer] and not encloses
            is_surname |= as_surname
            if longer_row < 0 or dictionary.total[longer_row] == 0:
                unknown_longer |= form == forms.SUFFIX and not encloses
                continue
            for entry in range(first_entry[longer_row], min(first_entry[longer_row + 1], first_entry[longer_row] + 3)):
                prior = weight[entry] / dictionary.total[longer_row]
                at = _place(found, count, dictionary.entity[entry])
                if dictionary.entity[entry] == hidden[i]:
                    unknown_longer |= form == forms.SUFFIX and not encloses
                    continue
                if at == count:
                    if not expand or prior < 0.2 or count == len(found):
                        continue
                    count = _append(found, out, count, dictionary.entity[entry], _CHAIN)
                if encloses:
                    out[at, Column.enclosing_prior] = max(out[at, Column.enclosing_prior], prior)
                if as_surname:
                    out[at, Column.surname_prior] = max(out[at, Column.surname_prior], prior)
                if prior > out[at, Column.coreference]:
                    out[at, Column.coreference], out[at, Column.chain_form] = prior, np.log2(form)

        if expand and key:
            count = _add_variant(dictionary, core_row, _CORE, int64(4), hidden[i], found, out, count)
            if first < end and tokens.folded[tokens.end[end - 1] - 1] == LETTER_S and case != forms.CAPITALS:
                singular = span_key(tokens.folded, tokens.classes, tokens.start[first], tokens.end[end - 1] - 1)
                count = _add_variant(
                    dictionary, find_row(dictionary.key, singular), _SINGULAR, int64(3), hidden[i], found, out, count
                )
            if total < _WELL_KNOWN:
                loose_row = find_row(dictionary.key, loose_key(tokens, first, end))
                count = _add_variant(dictionary, loose_row, _LOOSE, 3 if total else 6, hidden[i], found, out, count)
            for dropped in range(1, min(end - first, 3) if total == 0 else 0):
                for left, right in ((first, end - dropped), (first + dropped, end)):
                    part = span_key(tokens.folded, tokens.classes, tokens.start[left], tokens.end[right - 1])
                    count = _add_variant(
                        dictionary, find_row(dictionary.key, part), _PART, int64(2), hidden[i], found, out, count
                    )
        for at in range(count):
            out[at, Column.all_name_links], out[at, Column.candidates] = total, count
            out[at, Column.has_unknown_longer_name], out[at, Column.is_a_surname_here] = unknown_longer, is_surname
        offsets[i + 1] = begin + count
    return offsets, entity[: offsets[-1]], features[: offsets[-1]]


@step
def _add_own(
    dictionary: Dictionary, row: int, case: int, spelling: int, hidden: int, expand: bool, found: Array, out: Array
) -> tuple[int, float]:
    """The entries of the name itself. Gives their number and weight."""
    if row < 0:
        return 0, 0.0
    count, derived, total, as_written = int64(0), 0, np.float64(dictionary.total[row]), 0.0
    for entry in range(dictionary.first_entry[row], dictionary.first_entry[row + 1]):
        weight = dictionary.weight[entry]
        if dictionary.entity[entry] == hidden:
            total -= weight
            continue
        derived += weight == 0
        if count == len(found) or derived > (0 if not expand else 4 if total >= _WELL_KNOWN else _MAX_ADDED):
            break
        count = _append(found, out, count, dictionary.entity[entry], _NAME)
        lower, capitals = dictionary.lower_share[entry] / 255, dictionary.capitals_share[entry] / 255
        share = lower if case == forms.LOWER_CASE else capitals if case == forms.CAPITALS else 1 - lower - capitals
        at = count - 1
        out[at, Column.name_links], out[at, Column.rank_in_dictionary] = weight, at
        # A little of the other cases counts too: a dateline or headline sets any name in capitals.
        spelt, in_prose = dictionary.spelling_share[entry] / 255, weight * dictionary.prose_share[entry] / 255
        spelt = spelt if dictionary.spelling[entry] == spelling else (1 - spelt) / 2
        out[at, Column.prose_pages], out[at, Column.spelling_share] = in_prose, spelt if weight else -1
        out[at, Column.prior_as_written] = (in_prose + 0.2 * np.sqrt(weight)) * (max(share, 0.0) + 0.05) * (spelt + 0.1)
        out[at, Column.capitalised_share] = share if weight else -1
        as_written += out[at, Column.prior_as_written]
        _note_sources(out[at], dictionary.sources[entry])
    for at in range(count if total > 0 else 0):
        out[at, Column.prior] = out[at, Column.name_links] / total
        out[at, Column.prior_as_written] /= max(as_written, 1e-9)
    return count, max(total, 0.0)


@step
def _add_variant(
    dictionary: Dictionary, row: int, route: int, most: int, hidden: int, found: Array, out: Array, count: int
) -> int:
    """The first entries of another spelling of the name."""
    if row < 0:
        return count
    first = int64(dictionary.first_entry[row])
    for entry in range(first, min(int64(dictionary.first_entry[row + 1]), first + most)):
        at = _place(found, count, dictionary.entity[entry])
        if dictionary.entity[entry] == hidden or at == len(found):
            continue
        if at == count:
            count = _append(found, out, count, dictionary.entity[entry], route)
            out[at, Column.rank_in_dictionary] = entry - first
            _note_sources(out[at], dictionary.sources[entry])
        prior = (dictionary.weight[entry] + 0.1 / (1 + entry - first)) / (dictionary.total[row] + 0.5)
        out[at, Column.variant_prior] = max(out[at, Column.variant_prior], prior)
        if route == _SINGULAR:
            out[at, Column.singular_prior] = prior
    return count


@step
def _place(found: Array, count: int, entity: int) -> int:
    for at in range(count):
        if found[at] == entity:
            return at
    return count


@step
def _append(found: Array, out: Array, count: int, entity: int, route: int) -> int:
    found[count] = entity
    for column in range(out.shape[1]):
        out[count, column] = 0
    out[count, Column.route] = route
    return count + 1


@step
def _note_sources(out: Array, sources: int) -> None:
    out[Column.is_title] = 2 if sources & forms.TITLE else 1 if sources & forms.REDIRECT else 0
    bare = 3 if sources & forms.BARE_TITLE else 2 if sources & forms.BEFORE_COMMA else 1 if sources & forms.CORE else 0
    out[Column.is_bare_title] = bare
    out[Column.is_other_name] = sources & (forms.DISAMBIGUATION | forms.BOLD | forms.ALIAS | forms.GENERATED) != 0
    out[Column.is_beginning] = 2 if sources & forms.PREFIX else 1 if sources & forms.INNER else 0
    out[Column.is_ending] = sources & forms.SUFFIX != 0
    out[Column.is_acronym] = sources & forms.ACRONYM != 0


@kernel
def _add_other_names(dictionary: Dictionary, mentions: Names, others: Names, found: Candidates) -> None:
    """The best prior that a candidate has under a different name in the same text."""
    table = new_table(len(others.row))
    # The best name for each entity, and the best of the rest, in case the best is the mention's own.
    best_row, best, second = np.zeros(len(table), np.int64), np.zeros(len(table)), np.zeros(len(table))
    for i in range(len(others.row)):
        row = others.row[i]
        if row >= 0 and dictionary.total[row] > 0:
            entry = dictionary.first_entry[row]
            key = in_text(others.text[i], int64(dictionary.entity[entry]))
            slot = slot_of(table, key)
            prior = dictionary.weight[entry] / (dictionary.total[row] + 0.5)
            if table[slot] == 0 or row != best_row[slot]:
                second[slot] = max(second[slot], min(prior, best[slot]))
                if prior > best[slot]:
                    table[slot], best_row[slot], best[slot] = key, row, prior
    for i in range(len(mentions.row)):
        for at in range(found.offsets[i], found.offsets[i + 1]):
            slot = slot_of(table, in_text(mentions.text[i], found.entity[at]))
            found.features[at, Column.named_elsewhere] = (
                second[slot] if best_row[slot] == mentions.row[i] else best[slot]
            )
