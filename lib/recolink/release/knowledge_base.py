"""The knowledge base as flat arrays. A release holds all entities; a training shard holds those that it needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_args

import numpy as np
import pyarrow as pa

from recolink.compiled import Array, kernel
from recolink.records import EntityType
from recolink.release.arrays import find_rows, flatten, open_group
from recolink.storage import Location
from recolink.text.titles import tidy_title, upper_first
from recolink.text.tokens import HASH_START, finish_hash, mix

ENTITY_TYPES: tuple[EntityType, ...] = get_args(EntityType)
COUNT_BITS = 9
"""An entry of a word list is `word << COUNT_BITS | count`."""
MOST_COUNT = (1 << COUNT_BITS) - 1
"""The largest count, and so its mask."""


class Words(NamedTuple):
    """By word hash."""

    rarity: Array
    """Ten times -log P(word)."""
    capital_share: Array
    """How often it has a capital inside a sentence, in 255ths."""

    @classmethod
    def open(cls, folder: Location) -> Words:
        return cls(**open_group(folder, "words"))


class Dictionary(NamedTuple):
    """Names in order of key. Each has a run of entries, the most linked first."""

    key: Array
    total: Array
    """The weight of all its entities, those past the top 50 too."""
    pages: Array
    """Pages whose prose has the name."""
    linked_pages: Array
    first_entry: Array
    entity: Array
    weight: Array
    """Links to the entity under this name, and a little for a title or alias. 0 for a shortened form."""
    lower_share: Array
    """Of those links, the 255ths that have no capital."""
    capitals_share: Array
    prose_share: Array
    """Pages that have such a link in their prose, in 255ths of the weight."""
    spelling: Array
    """The `spelling_key` that most of those links have."""
    spelling_share: Array
    sources: Array

    @classmethod
    def open(cls, folder: Location) -> Dictionary:
        columns = open_group(folder, "dictionary") | open_group(folder, "name_counts")
        return cls(
            first_entry=columns["entity.offsets"], **{name: columns[name] for name in cls._fields if name in columns}
        )


class Vectors(NamedTuple):
    """For the words around links and the words of titles, as `linking.vectors` and `linking.habits` lay them out."""

    span: Array
    title: Array
    habit_span: Array = np.frombuffer(b"", np.int8)
    """Empty in a release whose rankers read no habits."""
    habit_choice: Array = np.frombuffer(b"", np.int8)


class Lists(NamedTuple):
    """A list of numbers for each entity."""

    offsets: Array
    values: Array
    size: Array
    """What the list was cut from: all of the entity's links, or the words that were counted."""


class Titles(NamedTuple):
    """Exact titles and redirects, by hash."""

    key: Array
    entity: Array

    @classmethod
    def open(cls, folder: Location) -> Titles:
        return cls(**open_group(folder, "titles"))

    def resolve(self, titles: pa.Array) -> Array:
        """The entity of each title, or -1."""
        rows = find_rows(self.key, title_keys(titles))
        entities = np.full(len(rows), -1, np.int32)
        entities[rows >= 0] = self.entity[rows[rows >= 0]]
        return entities

    def resolve_typed(self, titles: Iterable[str]) -> Array:
        """The same for titles as people write them: with underscores, or a small first letter."""
        typed = [tidy_title(title).encode(errors="replace").decode() for title in titles]
        spaced = [tidy_title(title.replace("_", " ")) for title in typed]
        entities = np.full(len(typed), -1, np.int32)
        for form in (typed, spaced, map(upper_first, spaced)):  # An own entity's title may have a real underscore.
            entities = np.where(entities >= 0, entities, self.resolve(pa.array(form, pa.string())))
        return entities


def title_keys(titles: pa.Array) -> Array:
    data, offsets = flatten(titles)
    return _hash_strings(data, np.asarray(offsets))


@kernel
def _hash_strings(data: Array, offsets: Array) -> Array:
    keys = np.empty(len(offsets) - 1, np.int64)
    for i in range(len(keys)):
        state = HASH_START
        for at in range(offsets[i], offsets[i + 1]):
            state = mix(state, data[at])
        keys[i] = finish_hash(state)
    return keys


class Entities:
    """The columns of `tables.entity_arrays`, by row."""

    def __init__(self, folder: Location) -> None:
        self._columns = columns = open_group(folder, "entities")
        self.id, self.page_id, self.type = columns["id"], columns["page_id"], columns["type"]
        self.link_count, self.has_page = columns["link_count"], columns["has_page"]
        self.letters = Lists(columns["letters.offsets"], columns["letters"], columns["name_words"])
        self.title_words = Lists(columns["title_words.offsets"], columns["title_words"], columns["name_words"])
        self.title_form, self.spelling = columns["title_form"], columns["spelling"]
        self.in_links, self.out_links = self._lists("in_links"), self._lists("out_links")
        self.description, self.context = self._lists("description"), self._lists("context")
        self.topic, self.neighbours, self.usage = self._lists("topic"), self._lists("neighbours"), self._lists("usage")

    def _lists(self, name: str) -> Lists:
        return Lists(self._columns[f"{name}.offsets"], self._columns[name], self._columns[f"{name}_size"])

    def rows(self, ids: Array) -> Array:
        if not len(self.id) or self.id[-1] == len(self.id) - 1:
            return ids.astype(np.int64)
        return np.searchsorted(self.id, ids.astype(np.int32))

    def strings(self, column: str, rows: Array) -> list[str]:
        """`title`, `qid` or `own_id`; empty where there is none."""
        return Joined.of(self._columns, column, rows).split()

    def titles(self, rows: Array) -> Joined:
        return Joined.of(self._columns, "title", rows)


class Joined(NamedTuple):
    """Strings end to end."""

    text: str
    start: Array
    """Of each, and the end."""

    @classmethod
    def of(cls, group: dict[str, Array], column: str, rows: Array) -> Joined:
        data, start = _gather(group[column], group[f"{column}.offsets"], rows.astype(np.int64))
        return cls(data.tobytes().decode(), start)

    def split(self) -> list[str]:
        return [self.text[start:end] for start, end in pairwise(self.start.tolist())]


@kernel
def _gather(data: Array, offsets: Array, rows: Array) -> tuple[Array, Array]:
    """These strings' UTF-8 bytes end to end, and their bounds in characters."""
    gathered = np.empty((offsets[rows + 1] - offsets[rows]).sum(), np.uint8)
    bounds, size, characters = np.zeros(len(rows) + 1, np.int64), 0, 0
    for at, row in enumerate(rows):
        for place in range(offsets[row], offsets[row + 1]):
            gathered[size] = data[place]
            size, characters = size + 1, characters + (data[place] & 0xC0 != 0x80)
        bounds[at + 1] = characters
    return gathered, bounds


class Totals(NamedTuple):
    entities: int
    pages: int
    links: int


@dataclass(frozen=True)
class Lexicon:
    """All that is not stored by entity. It is enough to go from text to candidates."""

    alphabet: Array
    words: Words
    dictionary: Dictionary
    vectors: Vectors

    @classmethod
    def open(cls, folder: Location) -> Lexicon:
        alphabet, vectors = open_group(folder, "alphabet")["entry"], Vectors(**open_group(folder, "vectors"))
        return cls(alphabet, Words.open(folder), Dictionary.open(folder), vectors)


@dataclass(frozen=True)
class KnowledgeBase:
    lexicon: Lexicon
    entities: Entities
    totals: Totals
