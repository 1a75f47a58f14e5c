"""What a release says of itself. It is written last, so a release with a manifest is whole."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from typing import Any

from recolink.errors import RecolinkError
from recolink.release.home import FORMAT_VERSION, check_format
from recolink.storage import Location
from recolink.version import VERSION


@dataclass(frozen=True)
class Manifest:
    id: str
    build: str
    language: str
    dump_date: str
    created: str
    entities: int
    pages: int
    links: int
    names: int
    qid_share: float
    model: str
    rounds: int
    """Global rankers, after the local one."""
    ablations: list[str]
    """Feature groups for which it also holds a local and a global ranker trained without them."""
    settings: dict[str, Any]
    inputs: list[dict[str, Any]]
    validation: dict[str, Any]
    features: dict[str, list[str]]
    files: dict[str, int]
    """Sizes in bytes."""

    @classmethod
    def read(cls, folder: Location) -> Manifest:
        file = folder / "manifest.json"
        if not file.exists():
            cause = "not a finished release; it has no manifest.json" if folder.exists() else "no such release"
            raise RecolinkError(f"{folder}: {cause}")
        values = file.read_json()
        check_format(values.get("format") if isinstance(values, dict) else None, file)
        try:
            return cls(**{field.name: values[field.name] for field in fields(cls)})
        except KeyError as error:
            raise RecolinkError(f"{file}: damaged; it has no {error}") from None

    def write(self, folder: Location) -> None:
        (folder / "manifest.json").write_json({"format": FORMAT_VERSION, "version": VERSION, **asdict(self)})
