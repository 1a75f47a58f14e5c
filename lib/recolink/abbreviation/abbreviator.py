"""Abbreviating Chinese names, and expanding abbreviations, from Python."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from recolink.abbreviation.aliases import are_fit, may_be_personal
from recolink.abbreviation.model import FILE, FOLDER, Model
from recolink.abbreviation.names import Names
from recolink.abbreviation.pairs import letters, spell
from recolink.abbreviation.proposer import SHORT_LIST
from recolink.errors import RecolinkError
from recolink.release.home import Home
from recolink.storage import Location

if TYPE_CHECKING:
    from recolink.linking.linker import Candidate, Linker

BATCH = 256


class Abbreviation(NamedTuple):
    text: str
    probability: float


class Abbreviator:
    """Abbreviates Chinese names. It needs neither Spark nor Java, and threads may share it."""

    def __init__(self, model: Model, home: Home | None = None) -> None:
        self.model, self._home = model, home

    @classmethod
    def load(cls, home: str | os.PathLike[str] | Location) -> Abbreviator:
        """The abbreviator of a home."""
        return cls(Model.load(abbreviator_folder(Home.at(home))), Home.at(home))

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | Location) -> Abbreviator:
        """The abbreviator in this folder, such as `models/abbreviator` in a release."""
        return cls(Model.load(Location.of(folder)))

    def abbreviate(self, name: str, top: int = 5) -> list[Abbreviation]:
        """The likeliest first, in the name's own characters. Empty for a name that has no abbreviation."""
        return self.abbreviate_batch([name], top)[0]

    def abbreviate_batch(self, names: Sequence[str], top: int = 5) -> list[list[Abbreviation]]:
        """Far faster than one name at a time."""
        if top < 1:
            raise RecolinkError(f"top must be 1 or more, not {top}")
        spelt = [letters(name) for name in names]
        usable = list(filter(None, spelt))
        answers = (one for at in range(0, len(usable), BATCH) for one in self._answers(usable[at : at + BATCH], top))
        return [next(answers) if name else [] for name in spelt]

    def aliases(self, names: Sequence[str], min_probability: float) -> list[list[Abbreviation]]:
        """For each name of an entity, the abbreviations that are fit for a dictionary: no ordinary words."""
        lists = self.abbreviate_batch(["" if may_be_personal(name) else name for name in names], SHORT_LIST)
        every = [one for answers in lists for one in answers]
        probabilities = np.array([one.probability for one in every])
        inside = np.array([one.text in name for name, answers in zip(names, lists, strict=True) for one in answers])
        fit = iter(are_fit([one.text for one in every], probabilities, inside) & (probabilities >= min_probability))
        return [[one for one in answers if next(fit)] for answers in lists]

    def expand(self, abbreviation: str) -> list[Candidate]:
        """The entities of the home's current release that an abbreviation may stand for, the likeliest first."""
        return self._linker.candidates(abbreviation)

    @cached_property
    def _linker(self) -> Linker:
        from recolink.linking.linker import Linker

        if self._home is None:
            raise RecolinkError("expanding needs the entities of a home: use Abbreviator.load(home)")
        return Linker(self._home.release())

    def _answers(self, names: list[str], top: int) -> Iterator[list[Abbreviation]]:
        choices, probabilities = self.model.rank(Names(names))
        order = np.lexsort((-probabilities, choices.name))
        masks, chances, bounds = choices.mask[order].tolist(), probabilities[order].tolist(), choices.first.tolist()
        for name, first, end in zip(names, bounds, [*bounds[1:], len(masks)], strict=True):
            whole = (1 << len(name)) - 1
            rows = [] if masks[first] == whole else [row for row in range(first, end) if masks[row] != whole]
            yield [Abbreviation(spell(name, masks[row]), chances[row]) for row in rows[:top]]


def abbreviator_folder(home: Home) -> Location:
    """The one that `train-abbreviator` wrote, or else that of the current release, or else of the latest build."""
    folders = [home.folder]
    if home.current_release_id():
        folders.append(home.release() / "models")
    if home.latest_build_id():
        folders.append(home.latest_build().models)
    for folder in folders:
        if (folder / FOLDER / FILE).exists():
            return folder / FOLDER
    raise RecolinkError(f"{home.folder}: no abbreviator here; run `recolink train-abbreviator` first")
