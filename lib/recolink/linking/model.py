"""The models of a release, and the features that each reads."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array
from recolink.errors import RecolinkError
from recolink.linking import features
from recolink.release.forest import Forest
from recolink.release.network import Network
from recolink.storage import Location


class Scorer(NamedTuple):
    """Trees and perhaps a network, whose scores add up."""

    forest: Forest
    network: Network = Network.empty()

    def rank(self, matrix: Array, bounds: Array, guess: Array) -> Array:
        """Each candidate's corrected `guess`. `bounds` has where each mention's rows begin, and the end."""
        return guess + self.forest.predict(matrix) + self.network.predict(matrix, bounds, guess)

    def reading(self, columns: Sequence[int]) -> Scorer:
        """The same for a matrix that has its features in these columns."""
        places = np.array(columns, np.int64)
        forest, network = self
        return Scorer(
            forest._replace(columns=places[forest.columns]), network._replace(columns=places[network.columns])
        )

    def save(self, folder: Location, name: str, columns: Sequence[str]) -> None:
        buffer = io.BytesIO()
        np.savez(buffer, *self.forest, *self.network)
        (folder / f"{name}.npz").write_bytes(buffer.getvalue())
        (folder / f"{name}.json").write_json(list(columns))

    @classmethod
    def load(cls, folder: Location, name: str, available: Sequence[str]) -> Scorer:
        """For a matrix with the `available` columns."""
        try:
            arrays = list(np.load(io.BytesIO((folder / f"{name}.npz").read_bytes())).values())
        except (zipfile.BadZipFile, ValueError, EOFError) as error:
            raise RecolinkError(f"{folder / name}.npz: damaged ({error})") from None
        columns, split = (folder / f"{name}.json").read_json(), len(Forest._fields)
        if unknown := set(columns) - set(available):
            raise RecolinkError(f"{folder / name}: needs the features {sorted(unknown)}; upgrade recolink")
        return cls(Forest(*arrays[:split]), Network(*arrays[split:])).reading([*map(available.index, columns)])


def ranker_name(number: int, without: str | None = None) -> str:
    return f"ranker_{number}" + (f"_without_{without}" if without else "")


class Rankers(NamedTuple):
    """The local ranker, then one for each round."""

    by_round: list[Scorer]
    paper: bool

    @classmethod
    def load(cls, folder: Location, count: int, paper: bool, without: str | None = None) -> Rankers:
        columns = (features.GLOBAL if number else features.LOCAL for number in range(count))
        return cls([Scorer.load(folder, ranker_name(n, without), names) for n, names in enumerate(columns)], paper)


@dataclass(frozen=True)
class Model:
    rankers: Rankers
    confidence: Scorer
    detector: Scorer

    @classmethod
    def load(cls, folder: Location, rounds: int, paper: bool) -> Model:
        return cls(
            Rankers.load(folder, rounds + 1, paper),
            Scorer.load(folder, "confidence", features.CONFIDENCE),
            Scorer.load(folder, "detector", features.DETECTION),
        )
