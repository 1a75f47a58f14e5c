"""The observed predicates of the Markov logic network: those of the paper's Table 2, then our own."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from recolink.abbreviation.keys import combine, low_bits
from recolink.abbreviation.lexicon import key_of, lexicon
from recolink.abbreviation.names import Names, Units
from recolink.compiled import Array
from recolink.text.alphabet import DIGIT, code_points

_NUMERALS = code_points("〇零一二三四五六七八九十百千万两")
_DIVISIONS = code_points("省市县区镇乡村州旗")


class Predicate(NamedTuple):
    """`values` has a row for each character (i), word (j), part (k) or name (""): a truth, or a value other than 0."""

    about: Literal["i", "j", "k", ""]
    values: Callable[[Names], Array]
    has_value: bool = True


def units_of(names: Names, variable: str) -> Units:
    return getattr(names, {"i": "characters", "j": "words", "k": "parts"}[variable])


def observed(predicate: str, names: Names) -> Array:
    if predicate not in names.observed:
        names.observed[predicate] = PREDICATES[predicate].values(names)
    return names.observed[predicate]


def _position(names: Names, units: Units) -> Array:
    return names.characters.start - units.start[units.of_character] + 1


def _has_suffix(kind: str) -> Predicate:
    return Predicate("j", lambda names: names.word_type == key_of(kind), has_value=False)


def _is_number(names: Names) -> Array:
    return (names.kinds == DIGIT) | (names.folded[:, None] == _NUMERALS).any(axis=1)


def _rarity(units: Units) -> Array:
    return 10 - (lexicon().log_count[units.entry] / 2).astype(np.int64) + (units.entry == 0)


def _entry_of(size: int) -> Predicate:
    """The tag and rarity of the dictionary word of this size that starts at a character, however the name is cut."""

    def values(names: Names) -> Array:
        characters, known = names.characters, lexicon()
        entry = known.words.numbers(names.keys(characters.start, low_bits(size * (characters.left >= size - 1))))
        return combine(known.tag[entry], (known.log_count[entry] / 3).astype(np.int64))

    return Predicate("i", values)


def _is_division(names: Names) -> Array:
    return (names.folded[:, None] == _DIVISIONS).any(axis=1)


def _nearest_division(names: Names, ahead: bool) -> Array:
    """Which character such as 省 or 县 comes last before each character, or next from it on, and how far off."""
    characters = names.characters
    divisions = np.concatenate(((-1,), _is_division(names).nonzero()[0], (len(names.folded),)))
    distance = divisions[divisions.searchsorted(characters.start) - (not ahead)] - characters.start
    is_within = (distance >= -characters.index) & (distance <= characters.left)
    return combine(characters.key[characters.start + distance * is_within], distance) * is_within


def _counts_around(units: Units, truths: Array) -> Array:
    """Whether each unit is such a one, and how many there are before it and in all of its name."""
    before = truths.cumsum() - truths
    total = np.add.reduceat(truths, units.first, dtype=np.int64)
    return combine(truths, before - before[units.first][units.name], total[units.name])


def _from_end(units: Units, back: int) -> Array:
    return units.shifted(units.key, -back)[units.first + units.count - 1]


def _shape_from_start(words: Units, index: int) -> Array:
    return words.shifted(combine(words.tag, words.length), index)[words.first]


PREDICATES = {
    "character": Predicate("i", lambda names: names.characters.key),
    "isNumber": Predicate("i", _is_number, has_value=False),
    "word": Predicate("j", lambda names: names.words.key),
    "isCity": Predicate("j", lambda names: names.words.tag == key_of("ns"), has_value=False),
    "lastWord": Predicate("j", lambda names: names.words.left == 0, has_value=False),
    "sufCorp": _has_suffix("corporation"),
    "sufSchool": _has_suffix("school"),
    "sufOrg": _has_suffix("organisation"),
    "sufGov": _has_suffix("government"),
    "idf": Predicate("j", lambda names: np.ceil(lexicon().idf[names.words.entry])),
    "entityType": Predicate("", lambda names: names.entity_type),
    "lenChar": Predicate("", lambda names: names.length),
    "lenWord": Predicate("", lambda names: names.words.count),
    "cwPosition": Predicate("i", lambda names: _position(names, names.words)),
    # Not in the paper.
    "fromStart": Predicate("i", lambda names: names.characters.index + 1),
    "fromEnd": Predicate("i", lambda names: names.characters.left + 1),
    "startsPair": _entry_of(2),
    "startsTriple": _entry_of(3),
    "startsQuadruple": _entry_of(4),
    "lastDivision": Predicate("i", lambda names: _nearest_division(names, ahead=False)),
    "nextDivision": Predicate("i", lambda names: _nearest_division(names, ahead=True)),
    "divisions": Predicate("i", lambda names: _counts_around(names.characters, _is_division(names))),
    "places": Predicate("j", lambda names: _counts_around(names.words, names.words.tag == key_of("ns"))),
    "tag": Predicate("j", lambda names: names.words.tag),
    "rarity": Predicate("j", lambda names: _rarity(names.words)),
    "wordLength": Predicate("j", lambda names: names.words.length),
    "wordEnding": Predicate("j", lambda names: names.characters.key[names.words.start + names.words.length - 1]),
    "wordFromStart": Predicate("j", lambda names: names.words.index + 1),
    "wordFromEnd": Predicate("j", lambda names: names.words.left + 1),
    "part": Predicate("k", lambda names: names.parts.key),
    "partTag": Predicate("k", lambda names: names.parts.tag),
    "cpPosition": Predicate("i", lambda names: _position(names, names.parts)),
    "opensWith": Predicate("", lambda names: names.words.key[names.words.first]),
    "endsWith": Predicate("", lambda names: names.ending),
    "closesWith": Predicate("", lambda names: _from_end(names.words, 0)),
    "secondLastWord": Predicate("", lambda names: _from_end(names.words, 1)),
    "secondLastPart": Predicate("", lambda names: _from_end(names.parts, 1)),
    "thirdLastPart": Predicate("", lambda names: _from_end(names.parts, 2)),
    "firstShape": Predicate("", lambda names: _shape_from_start(names.words, 0)),
    "secondShape": Predicate("", lambda names: _shape_from_start(names.words, 1)),
    "thirdShape": Predicate("", lambda names: _shape_from_start(names.words, 2)),
}
