"""The groundings of formulas on a batch of names."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from recolink.abbreviation.formulas import DROP, parse
from recolink.abbreviation.keys import extend_key
from recolink.abbreviation.names import Names
from recolink.abbreviation.predicates import PREDICATES, observed, units_of
from recolink.compiled import Array, kernel

_COLUMN, _VALUE, _MUST_EQUAL, _WEIGHTED, _CLOSES_CLAUSE = range(5)


class _Plan(NamedTuple):
    columns: list[tuple[str, int]]
    """Each predicate that is read, and its shift."""
    atoms: Array
    first_atom: Array
    """Of each formula."""
    events: Array


def events_of(formulas: Sequence[str]) -> Array:
    return _plan(tuple(formulas)).events


def ground(formulas: Sequence[str], names: Names) -> Array:
    """For each formula, the key of its weight at each character, or 0 where its observed atoms are false."""
    plan = _plan(tuple(formulas))
    return _keys(0, len(formulas), *plan[1:], _columns(plan, names), names.characters.left)


def ground_each(formulas: Sequence[str], names: Names) -> Iterator[Array]:
    """The rows of `ground`, one in memory at a time."""
    plan = _plan(tuple(formulas))
    columns = _columns(plan, names)
    for number in range(len(formulas)):
        yield _keys(number, number + 1, *plan[1:], columns, names.characters.left)[0]


def _columns(plan: _Plan, names: Names) -> Array:
    columns = np.empty((len(plan.columns), len(names.folded)), np.int64)
    for column, (name, shift) in zip(columns, plan.columns, strict=True):
        values = observed(name, names)
        if about := PREDICATES[name].about:
            units = units_of(names, about)
            column[:] = (units.shifted(values, shift) if shift else values)[units.of_character]
        else:
            column[:] = values[names.characters.name]
    return columns


@lru_cache(16)
def _plan(texts: tuple[str, ...]) -> _Plan:
    formulas = [parse(text) for text in texts]
    columns: dict[tuple[str, int], int] = {}
    atoms, first_atom = [], [0]
    for formula in formulas:
        atoms += [
            (
                columns.setdefault((atom.predicate, atom.shift), len(columns)),
                atom.constant or 0,
                (atom.constant is not None) != atom.negated,
                atom.weighted,
                place == len(clause),
            )
            for clause in formula.clauses
            for place, atom in enumerate(clause, 1)
        ]
        first_atom.append(len(atoms))
    events = np.array([formula.event for formula in formulas])
    return _Plan(list(columns), np.array(atoms, np.int64).reshape(-1, 5), np.array(first_atom), events)


@kernel
def _keys(first: int, end: int, atoms: Array, first_atom: Array, events: Array, columns: Array, left: Array) -> Array:
    found, holds = np.empty((end - first, len(left)), np.int64), np.zeros(len(left), np.bool_)
    for formula in range(first, end):
        keys, family, needs_next = found[formula - first], extend_key(formula, 1), events[formula] != DROP
        for i in range(len(keys)):
            keys[i] = family if left[i] >= needs_next else 0
        for atom in atoms[first_atom[formula] : first_atom[formula + 1]]:
            values, value, must_equal = columns[atom[_COLUMN]], atom[_VALUE], atom[_MUST_EQUAL] > 0
            for i in range(len(keys)):
                holds[i] |= (values[i] == value) == must_equal
            if atom[_WEIGHTED]:
                for i in range(len(keys)):
                    keys[i] = extend_key(keys[i], values[i]) if keys[i] else 0
            if atom[_CLOSES_CLAUSE]:
                for i in range(len(keys)):
                    keys[i] *= holds[i]
                    holds[i] = False
    return found
