"""Where a name comes from, and the shorter and looser forms under which a text may use it."""

import re
from functools import cache

import numpy as np

from recolink.compiled import Array, kernel, step
from recolink.text.alphabet import SYMBOL
from recolink.text.language import Language
from recolink.text.tokens import (
    AFTER_BREAK,
    AFTER_JOINER,
    ALL_CAPITALS,
    AMPERSAND,
    CAPITAL,
    CASELESS,
    HASH_START,
    LETTER_S,
    NUMBER,
    VOCABULARY,
    Tokens,
    extend_hash,
    finish_hash,
    mix,
    span_key,
    word_hashes,
)

# Sources of a name.
LINK, TITLE, BARE_TITLE, REDIRECT, DISAMBIGUATION, BOLD, ALIAS, GENERATED = (1 << bit for bit in range(8))
# Forms derived from one.
CORE, BEFORE_COMMA, PREFIX, SUFFIX, INNER, ACRONYM, LOOSE = (1 << bit for bit in range(8, 15))

# Roles of a word in a name.
ARTICLE, LEGAL_FORM, CALENDAR, NAME_ENDING = 1, 2, 4, 8

LOWER_CASE, CAPITALISED, CAPITALS = range(3)
NAME_LIKE = CAPITAL | NUMBER | CASELESS
MAX_NAME_LENGTH = 255
MAX_FORMS = 32
_MAX_SHORTENED_WORDS = 10
_STEM = 4
QUALIFIER_ENDS = (")", "）")
_QUALIFIER = re.compile(r"(?<=.)(?: \([^()]*\)|（.*）|(?<=[^\x00-\x7f])\([^()]*\))$")


def bare_title(title: str) -> str:
    """Mercury, for Mercury (planet)."""
    return _QUALIFIER.sub("", title) if title.endswith(QUALIFIER_ENDS) else title


@cache
def word_roles(language: Language) -> Array:
    """By word hash."""
    roles = np.zeros(VOCABULARY, np.uint8)
    lists = (language.articles, language.suffixes, language.calendar, language.name_endings)
    for role, words in zip((ARTICLE, LEGAL_FORM, CALENDAR, NAME_ENDING), lists, strict=True):
        roles[word_hashes(words)] |= role
    return roles


@step
def letter_case(shape: Array, first: int, end: int) -> int:
    any_capital = small = capitals = False
    for token in range(first, end):
        any_capital |= shape[token] & (CAPITAL | CASELESS) != 0
        capitals |= shape[token] & ALL_CAPITALS != 0
        small |= shape[token] & (ALL_CAPITALS | NUMBER) == 0
    return CAPITALS if capitals and not small else CAPITALISED if any_capital else LOWER_CASE


@kernel
def core_tokens(tokens: Tokens, roles: Array, first: int, end: int) -> tuple[int, int]:
    """A name without its article, possessive and legal form: Texaco, for the Texaco Inc's."""
    last = end - 1
    possessive = last > first and tokens.shape[last] & AFTER_JOINER and tokens.end[last] - tokens.start[last] == 1
    if possessive and tokens.folded[tokens.start[last]] == LETTER_S:
        end -= 1
    while end - first > 1 and (
        roles[tokens.word[end - 1]] & LEGAL_FORM or tokens.folded[tokens.start[end - 1]] == AMPERSAND
    ):
        end -= 1
    if end - first > 1 and roles[tokens.word[first]] & ARTICLE:
        first += 1
    return first, end


@kernel
def loose_key(tokens: Tokens, first: int, end: int) -> int:
    """A key that ignores word order, endings and small words: Japanese Bank has that of Bank of Japan."""
    total = np.uint64(0)
    for token in range(first, end):
        start, stop = tokens.start[token], tokens.end[token]
        small = stop - start <= 3 and not tokens.shape[token] & NAME_LIKE
        initial = stop - start == 1 and first < token < end - 1 and not tokens.shape[token] & (NUMBER | CASELESS)
        if not (small or initial or tokens.classes[start] == SYMBOL):
            total += extend_hash(HASH_START, tokens.folded, tokens.classes, start, min(stop, start + _STEM))
    return finish_hash(mix(total, 1)) if total else 0


@kernel
def short_forms(tokens: Tokens, first: int, end: int, keys: Array, forms: Array) -> int:
    """Fill `keys` and `forms` with a name's beginnings, endings, inner words and acronym, and count them."""
    folded, kinds, start, stop, shape = tokens.folded, tokens.classes, tokens.start, tokens.end, tokens.shape
    count = 0
    if end - first > _MAX_SHORTENED_WORDS:
        return count
    for token in range(first + 1, end):
        if shape[token] & AFTER_BREAK:  # Paris, Texas is not shortened to Texas.
            keys[0], forms[0] = span_key(folded, kinds, start[first], stop[token - 1]), BEFORE_COMMA
            count, end = 1, token
            break
    if end - first < 2:
        return count
    initials, capitals = HASH_START, 0
    for token in range(first, end):
        if shape[token] & CAPITAL:
            letters = stop[token] if shape[token] & ALL_CAPITALS else start[token] + 1
            initials, capitals = extend_hash(initials, folded, kinds, start[token], letters), capitals + 1
        if stop[token] - start[token] <= 3 and not shape[token] & NAME_LIKE:
            continue
        if token < end - 1:
            keys[count], forms[count] = span_key(folded, kinds, start[first], stop[token]), PREFIX
            count += 1
        if token > first:
            keys[count], forms[count] = span_key(folded, kinds, start[token], stop[end - 1]), SUFFIX
            count += 1
        if first < token < end - 1 and shape[token] & NAME_LIKE and stop[token] - start[token] > 1:
            keys[count], forms[count] = span_key(folded, kinds, start[token], stop[token]), INNER
            count += 1
    if capitals > 1:
        keys[count], forms[count] = finish_hash(initials), ACRONYM
        count += 1
    if end - first == 3 and capitals == 3:  # Without a middle name.
        ends = extend_hash(HASH_START, folded, kinds, start[first], stop[first])
        keys[count], forms[count] = finish_hash(extend_hash(ends, folded, kinds, start[end - 1], stop[end - 1])), INNER
        count += 1
    return count
