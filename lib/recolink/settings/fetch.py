"""Which dump to download, and from where."""

import datetime
import re

from pydantic import field_validator

from recolink.settings.section import Section


class FetchSettings(Section):
    """Which dump to download, and from where."""

    wiki: str | None = None
    """The wiki to download into the home and build from, such as `enwiki` or `zhwiki`."""
    date: datetime.date | None = None
    """The date of the export, which is the first of a month. By default the newest that is finished."""
    mirror: str = "https://dumps.wikimedia.org"
    """The site to download from: the URL above `other/`."""

    @field_validator("wiki")
    @classmethod
    def _check_wiki(cls, wiki: str | None) -> str | None:
        if wiki is not None and not re.fullmatch(r"[a-z0-9_]+", wiki.lower()):
            raise ValueError(f"'{wiki}' is not the name of a wiki's database, such as enwiki")
        return wiki and wiki.lower()

    @field_validator("mirror")
    @classmethod
    def _check_mirror(cls, mirror: str) -> str:
        if not mirror.startswith(("http://", "https://")):
            raise ValueError("expected a URL that starts with https:// or http://")
        return mirror
