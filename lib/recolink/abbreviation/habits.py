"""Habits of abbreviation: in some context, such as a word or an ending, what a choice of characters does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recolink.abbreviation.choices import DROPPED, Choices, Fates
from recolink.abbreviation.keys import combine, highest_bit, low_bits
from recolink.abbreviation.lexicon import key_of, lexicon
from recolink.abbreviation.names import Names
from recolink.compiled import Array, kernel

_COMMON = 5.5  # The log count from which a word of the dictionary stands for itself in a template.


class Habit(NamedTuple):
    """A context and an outcome for each choice or, with `fates`, for each of its units."""

    name: str
    context: Array
    outcome: Array
    fates: Fates | None = None


def habits(choices: Choices) -> Iterator[Habit]:
    yield from _of_units("word", choices, choices.words)
    yield from _of_units("part", choices, choices.parts)
    yield from _of_ends(choices)
    yield from _of_templates(choices)
    yield from _of_lengths(choices)
    yield from _of_spelling(choices)


def _of_units(kind: str, choices: Choices, fates: Fates) -> Iterator[Habit]:
    units, unit, pattern = fates.units, fates.unit, fates.pattern
    word, before, after = units.key, fates.before(fates.state), fates.after(fates.state)
    ending = choices.names.ending[units.name]
    shape = combine(units.tag, units.length, np.minimum(units.index, 3), np.minimum(units.left, 4))
    ends = ((choices.mask & 1) + 2 * (choices.mask >> (choices.length - 1)))[fates.row]
    contexts = {
        "after_fate": combine(word[unit], before, fates.before(before)),
        "between_fates": combine(word[unit], before, after, ends),
        "shape": combine(combine(shape, ending)[unit], before, after, ends),
    }
    for name, context in contexts.items():
        yield Habit(f"{kind}_{name}", context, pattern, fates)


def _of_ends(choices: Choices) -> Iterator[Habit]:
    """What becomes of the last and the first characters of a name, and roughly of the rest."""
    names, name, mask, length = choices.names, choices.name, choices.mask, choices.length
    parts, words = names.parts, names.words
    is_place = words.tag[words.first] == key_of("ns")
    for count in (1, 2, 3):
        cut = parts.offset[parts.first + np.maximum(parts.count - count, 0)]
        tail = names.keys(names.start + cut, low_bits(names.length - cut))
        rest = _outline(mask & low_bits(cut[name]), cut[name])
        yield Habit(f"last_{count}", tail[name], mask >> cut[name])
        yield Habit(f"last_{count}_and_rest", combine(tail, is_place)[name], combine(mask >> cut[name], rest))
        yield Habit(f"last_{count}_and_length", combine(tail, names.length)[name], mask)
    for count in (1, 2):
        last = parts.first + np.minimum(parts.count, count) - 1
        cut = parts.offset[last] + parts.length[last]
        head, kept = names.keys(names.start, low_bits(cut)), mask & low_bits(cut[name])
        rest = _outline(mask >> cut[name], length - cut[name])
        yield Habit(f"first_{count}", head[name], kept)
        yield Habit(f"first_{count}_and_rest", combine(head, names.ending)[name], combine(kept, rest))
    last_word = words.key[words.first + words.count - 1]
    yield Habit("closes_with", names.ending[name], names.characters.key[choices.start + highest_bit(mask)])
    yield Habit("kept_count", combine(last_word, names.length)[name], choices.kept)


@kernel
def _outline(masks: Array, length: Array) -> Array:
    """Whether a mask keeps anything, the first character and the last, and whether it keeps one run."""
    outlines = np.empty(len(masks), np.int64)
    for row, mask in enumerate(masks):
        last = (mask >> max(length[row] - 1, 0)) & 1
        outlines[row] = (mask != 0) + 2 * (mask & 1) + 4 * last + 8 * ((mask + (mask & -mask)) & mask == 0)
    return outlines


def _of_templates(choices: Choices) -> Iterator[Habit]:
    """Names that differ only in their places and rare words are abbreviated alike."""
    names, words = choices.names, choices.names.words
    is_place, is_last = words.tag == key_of("ns"), words.left == 0
    is_common = (lexicon().log_count[words.entry] > _COMMON) & (words.length > 1) & ~is_place
    blank = combine(is_place, words.length, np.where(is_place & (words.length > 2), words.ending, 0))
    for name, values in {
        "lengths_alone": words.length,
        "lengths_of_places": combine(words.length, is_place, np.where(is_last, words.ending, 0)),
        "lengths": np.where(is_last, words.key, words.length),
        "places": np.where(is_last, words.key, blank),
        "tags": combine(words.tag, words.length, np.where(is_last, words.ending, 0)),
        "common": np.where(is_last | is_common, words.key, blank),
        "last_two": np.where(words.left < 2, words.key, blank),
        "first_and_last": np.where(is_last | (words.index == 0), words.key, words.length),
    }.items():
        yield Habit(f"template_{name}", _sequence(names, values)[choices.name], choices.mask)


def _of_lengths(choices: Choices) -> Iterator[Habit]:
    """Names of one length that begin or end alike often keep the characters in the same places."""
    names, words = choices.names, choices.names.words
    opening = combine(words.tag[words.first] == key_of("ns"), words.length[words.first])
    head = names.keys(names.start, low_bits(np.minimum(names.length, 2)))
    for name, values in {
        "alone": (),
        "and_opening": (opening,),
        "opening_and_last": (opening, names.folded[names.start + names.length - 1]),
        "and_head": (head,),
        "and_ends": (head, names.ending),
    }.items():
        yield Habit(f"length_{name}", combine(names.length, *values)[choices.name], choices.mask)


def _sequence(names: Names, values: Array) -> Array:
    return np.add.reduceat(combine(names.words.index, values) >> 1, names.words.first)


def _of_spelling(choices: Choices) -> Iterator[Habit]:
    """How the abbreviation reads, and where it cuts the name."""
    fates = choices.characters
    characters, kept = fates.units, fates.pattern
    here = characters.key
    step = kept + 2 * fates.after(kept)
    ahead = combine(*(characters.shifted(here, by) for by in (1, 2, 3)))
    yield Habit("cut_before", ahead[fates.unit], step, fates)
    last_kept = np.maximum.accumulate(np.where(kept > 0, np.arange(len(kept)), 0))
    latest = np.where(last_kept >= fates.first[fates.row], here[fates.unit[last_kept]], DROPPED)
    yield Habit("follows", combine(fates.before(latest), here[fates.unit]), kept, fates)
