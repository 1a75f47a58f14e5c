"""A trained abbreviator, and the one file that holds it."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from recolink.abbreviation.choices import Choices
from recolink.abbreviation.experience import Experience
from recolink.abbreviation.keys import KeyTable
from recolink.abbreviation.names import Names
from recolink.abbreviation.precedents import Precedents
from recolink.abbreviation.proposer import Proposals, Proposer
from recolink.abbreviation.usage import Usage
from recolink.abbreviation.wording import wording_features
from recolink.compiled import Array
from recolink.errors import RecolinkError
from recolink.release.forest import Forest
from recolink.release.home import FORMAT_VERSION, check_format
from recolink.storage import Location

FOLDER, FILE = "abbreviator", "model.npz"
"""The folder is in a home, in the models of a build, and in a release."""


@dataclass
class Evidence:
    """What the reranker knows beside the proposer's scores."""

    experience: Experience
    precedents: Precedents
    usage: Usage

    @classmethod
    def of(cls, gold: Choices, usage: Usage) -> Evidence:
        return cls(Experience.of(gold), Precedents.of(gold), usage)

    def features(self, proposals: Proposals) -> tuple[list[str], Array]:
        """Their names, and a row for each proposal."""
        columns = proposals.features | wording_features(proposals.choices)
        for source in (self.experience, self.precedents, self.usage):
            columns |= source.features(proposals.choices)
        return list(columns), np.array(list(columns.values()), np.float32).T.copy()


@dataclass
class Model:
    proposer: Proposer
    evidence: Evidence
    reranker: Forest
    features: Array
    """The names of those that the reranker was trained on."""

    def rank(self, names: Names) -> tuple[Choices, Array]:
        """The short list of each name, and the probability of each row."""
        proposals = self.proposer.propose(names)
        listed, features = self.evidence.features(proposals)
        if listed != self.features.tolist():
            raise RecolinkError("the abbreviator was trained by a recolink with other features; train it again")
        choices = proposals.choices
        chances = np.exp(-np.logaddexp(0, -proposals.log_odds - self.reranker.predict(features)))
        return choices, chances / np.maximum(np.add.reduceat(chances, choices.first), 1)[choices.name]

    def save(self, folder: Location) -> None:
        buffer = io.BytesIO()
        arrays: dict[str, Any] = dict(_flatten("model", self), format=np.array(FORMAT_VERSION))
        np.savez(buffer, **arrays)
        (folder / FILE).write_bytes(buffer.getvalue())

    @classmethod
    def load(cls, folder: Location) -> Model:
        file = folder / FILE
        if not file.exists():
            raise RecolinkError(f"{folder}: no abbreviator here")
        try:
            arrays = np.load(io.BytesIO(file.read_bytes()))
            check_format(arrays["format"].item(), file)
            return _assemble("model", cls, arrays)
        except (zipfile.BadZipFile, ValueError, EOFError, KeyError) as error:
            raise RecolinkError(f"{file}: damaged ({error}); train the abbreviator again") from None


def _parts(kind: Any) -> dict[str, Any]:
    """The fields of a type that is more than one array, and their types."""
    if kind is KeyTable:
        return {"keys": Array}
    return get_type_hints(kind) if kind is Forest or is_dataclass(kind) else {}


def _flatten(path: str, value: Any) -> Iterator[tuple[str, Array]]:
    if isinstance(value, np.ndarray):
        yield path, value
    for name in _parts(type(value)):
        yield from _flatten(f"{path}.{name}", getattr(value, name))


def _assemble(path: str, kind: Any, arrays: Mapping[str, Array]) -> Any:
    if parts := _parts(kind):
        return kind(**{name: _assemble(f"{path}.{name}", part, arrays) for name, part in parts.items()})
    return arrays[path]
