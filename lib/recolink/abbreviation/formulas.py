"""First-order formulas, written as in the paper."""

from __future__ import annotations

import re
import unicodedata
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from recolink.abbreviation.lexicon import key_of
from recolink.abbreviation.predicates import PREDICATES
from recolink.errors import RecolinkError

DROP, DROP_THEN_KEEP, KEEP_THEN_DROP = range(3)
"""What a formula's weight is added for. An implication between neighbours is false in just one of the last two."""

_ATOM = re.compile(r"(¬?)(\w+)\(([^()]+)\)")
_PLACE = re.compile(r"([ijk])([+-]\d{1,2})?")
_VARIABLE = re.compile(r"[a-z][a-z0-9]?\+?")
_ASCII_SIGNS = {"=>": "⇒", "&": "∧", "|": "∨", "!": "¬"}
_MAPS = {"cwMap": "j", "cpMap": "k"}
_EVENTS = {
    (None, "drop(i)"): DROP,
    ("drop(i)", "drop(i+1)"): DROP_THEN_KEEP,
    ("¬drop(i)", "¬drop(i+1)"): KEEP_THEN_DROP,
}


class Atom(NamedTuple):
    predicate: str
    shift: int = 0
    negated: bool = False
    weighted: bool = False
    """Written with a plus: each value has a weight of its own."""
    constant: int | None = None


class Formula(NamedTuple):
    text: str
    clauses: tuple[tuple[Atom, ...], ...]
    """All must hold, each through any of its atoms."""
    event: int


@cache
def formula_groups() -> dict[str, list[str]]:
    """The formulas of formulas.txt under each of its headings."""
    groups: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("formulas.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            group = groups[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            group.append(line)
    return groups


@cache
def parse(text: str) -> Formula:
    compact = "".join(unicodedata.normalize("NFKC", text).split())
    for typed, sign in _ASCII_SIGNS.items():
        compact = compact.replace(typed, sign)
    body, _, head = compact.partition("⇒")
    clauses = body.split("∧")
    hidden = next((clause for clause in clauses if clause.lstrip("¬") == "drop(i)"), None)
    try:
        if (hidden, head) not in _EVENTS:
            raise ValueError("a local formula ends in '⇒ drop(i)'")
        observed = tuple(atoms for clause in clauses if clause != hidden and (atoms := _clause(clause)))
    except ValueError as error:
        raise RecolinkError(f"formula '{text}': {error}") from None
    return Formula(text, observed, _EVENTS[hidden, head])


def _clause(text: str) -> tuple[Atom, ...]:
    alternatives = text[1:-1].split("∨") if text.startswith("(") and text.endswith(")") else [text]
    atoms = tuple(atom for alternative in alternatives if (atom := _atom(alternative)))
    if len(alternatives) > 1 and any(atom.weighted for atom in atoms):
        raise ValueError(f"a variable with + cannot stand among the alternatives {text}")
    return atoms


def _atom(text: str) -> Atom | None:
    """None for an atom that only says what j or k stands for."""
    if text == "j=0":
        return Atom("wordFromStart", constant=1)
    if not (match := _ATOM.fullmatch(text)):
        raise ValueError(f"'{text}' is not an atom such as word(j+1,w+)")
    negated, name, arguments = bool(match[1]), match[2], match[3].split(",")
    if name in _MAPS and not negated and arguments in (["i", _MAPS[name]], ["i+1", _MAPS[name]]):
        return Atom(f"{name[:2]}Position", shift=1, negated=True, constant=1) if arguments[0] == "i+1" else None
    if name not in PREDICATES:
        nearest = get_close_matches(name, [*PREDICATES, *_MAPS], n=1, cutoff=0)[0]
        raise ValueError(f"cannot use '{text}'; the nearest predicate is {nearest}")
    about, _, has_value = PREDICATES[name]
    place = _PLACE.fullmatch(arguments[0]) if about else None
    if len(arguments) != bool(about) + has_value or (place[1] if place else "") != about:
        raise ValueError(f"'{text}' should look like {name}({','.join(filter(None, [about, 'x+' * has_value]))})")
    atom = Atom(name, int(place[2] or 0) if place else 0, negated)
    value = arguments[-1]
    if not has_value:
        return atom
    if _VARIABLE.fullmatch(value):
        return atom._replace(weighted=value.endswith("+"))
    return atom._replace(constant=int(value) if re.fullmatch(r"\d{1,9}", value) else key_of(value))
