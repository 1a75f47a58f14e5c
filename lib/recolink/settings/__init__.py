"""One validated object for all settings, from a TOML file and overrides."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from recolink.errors import RecolinkError
from recolink.settings.abbreviation import AbbreviationSettings
from recolink.settings.fetch import FetchSettings
from recolink.settings.kb import KbSettings
from recolink.settings.link import LinkSettings
from recolink.settings.own import OwnSettings
from recolink.settings.release import ReleaseSettings
from recolink.settings.schedule import ScheduleSettings
from recolink.settings.section import Section
from recolink.settings.source import SourceSettings
from recolink.settings.spark import SparkSettings
from recolink.settings.train import TrainSettings


class Settings(Section):
    """All settings."""

    home: str | None = None
    """The folder or URI of one knowledge base."""
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    source: SourceSettings = Field(default_factory=SourceSettings)
    kb: KbSettings = Field(default_factory=KbSettings)
    abbreviation: AbbreviationSettings = Field(default_factory=AbbreviationSettings)
    train: TrainSettings = Field(default_factory=TrainSettings)
    own: OwnSettings = Field(default_factory=OwnSettings)
    release: ReleaseSettings = Field(default_factory=ReleaseSettings)
    link: LinkSettings = Field(default_factory=LinkSettings)
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    spark: SparkSettings = Field(default_factory=SparkSettings)

    @property
    def fetches(self) -> bool:
        """Whether the dump is downloaded. Files that are named take its place."""
        return bool(self.fetch.wiki) and not (self.source.wikipedia or self.source.baike)


def load_settings(conf: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Defaults, then the file, then overrides such as `{"train.rounds": 2}`. An override of None changes nothing."""
    values = _read(Path(conf)) if conf else {}
    for dotted, value in (overrides or {}).items():
        if value is not None:
            *sections, name = dotted.split(".", 2)  # A Spark property has dots of its own.
            table = values
            for section in sections:
                if not isinstance(table := table.setdefault(section, {}), dict):
                    raise RecolinkError(f"{dotted}: '{section}' is a setting, and has none below it")
            table[name] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        where = [str(conf or "settings"), ".".join(map(str, first["loc"]))]
        raise RecolinkError(": ".join([*filter(None, where), first["msg"].removeprefix("Value error, ")])) from None


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise RecolinkError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise RecolinkError(f"{file}: not TOML in UTF-8: {error}") from None
