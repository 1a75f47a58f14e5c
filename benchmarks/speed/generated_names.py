"""The dictionary of the generated knowledge base, and documents that mention its names."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from deltalake import DeltaTable

from recolink import Linker
from recolink.compiled import Array
from recolink.linking.names import match_names
from recolink.release.arrays import find_rows, open_group, write_group
from recolink.release.home import Home
from recolink.storage import Location
from recolink.tables import dictionary, name_counts
from recolink.text.language import language_of
from recolink.text.names import LINK, word_roles
from recolink.text.tokens import name_keys, tokenize

_COMMON_LINKS = 2500
"""A name with this many links has all the candidates that the builder keeps."""
_MENTIONS, _WORDS_BETWEEN = 30, 20
_CHUNK = 1_000_000
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]


class Names:
    """Rows by rank: the names, then the shortened forms that the builder adds, as many to a name as in the sample."""

    def __init__(self, sample: Linker, home: Path, links: Array, chance: np.random.Generator) -> None:
        self.sample, self.home, self.links, self.chance = sample, home, links, chance
        self.real = real = sample.kb.lexicon.dictionary
        by_rank, named = np.argsort(-real.total, kind="stable").astype(np.int32), np.count_nonzero(real.total)
        forms = round(len(links) * (len(by_rank) - named) / named)
        self.donor = np.append(np.resize(by_rank[:named], len(links)), np.resize(by_rank[named:], forms))
        self.is_real = np.zeros(len(self.donor), bool)
        self.is_real[: min(named, len(links))] = self.is_real[len(links) :][: len(by_rank) - named] = True
        # Only names that a text uses need a spelling. The others are just keys.
        self.key = chance.integers(1, 2**63, len(self.donor))
        self.key[self.is_real] = real.key[self.donor[self.is_real]]
        self.spelt = self.is_real.copy()

    def documents(self, pages: list[str], count: int) -> Iterator[dict]:
        """Names drawn by their links, between runs of real words."""
        shares = self.links.cumsum(dtype=np.int64)
        ranks = np.searchsorted(shares, self.chance.integers(shares[-1], size=(count, _MENTIONS)), side="right")
        spellings, words = self._real_spellings(), re.findall(r"\S+", " ".join(pages))
        for number, drawn in enumerate(ranks.tolist()):
            text, mentions, at = "", [], self.chance.integers(len(words) - _MENTIONS * _WORDS_BETWEEN)
            for rank in drawn:
                name = self.is_real[rank] and spellings.get(self.donor[rank])
                if not name:
                    name = _made_up(rank)
                    self.key[rank], self.spelt[rank] = name_keys([name], self.sample.kb.lexicon.alphabet)[0], True
                mentions.append({"start": len(text), "end": len(text) + len(name)})
                text += " ".join([name, *words[at : at + _WORDS_BETWEEN], ""])
                at += _WORDS_BETWEEN
            yield {"id": str(number), "text": text, "mentions": mentions}

    def learn(self, pages: list[str]) -> None:
        """A full Wikipedia knows most names, so each run of capitalised words in these pages becomes a rare one."""
        language, lexicon = language_of(self.sample.language), self.sample.kb.lexicon
        matches = match_names(tokenize(pages, language, lexicon.alphabet), self.real.key, word_roles(language))
        keys, free = np.unique(matches.key[matches.row < 0]), np.flatnonzero(~self.spelt[: len(self.links)])
        ranks = self.chance.choice(free, min(len(keys), len(free)), replace=False)
        self.key[ranks] = keys[: len(ranks)]

    def write(self, folder: Location, id_of_real: Array, targets: Array) -> int:
        order = np.argsort(self.key)
        chunks = np.array_split(order, len(order) // _CHUNK + 1)
        write_group(folder, "name_counts", name_counts._SCHEMA, map(self._counts, chunks))
        columns = open_group(self.sample.folder, "dictionary")
        observed = np.add.reduceat((self.real.weight > 0).astype(np.int32), self.real.first_entry[:-1].astype(np.int64))
        tables = (self._entries(ranks, columns, observed, id_of_real, targets) for ranks in chunks)
        return write_group(folder, "dictionary", dictionary._SCHEMA, tables)

    def _total(self, ranks: Array) -> Array:
        return np.where(ranks < len(self.links), self.links.take(ranks, mode="clip"), 0)

    def _counts(self, ranks: Array) -> pa.Table:
        """A name keeps its donor's link probability."""
        donor = self.donor[ranks]
        growth = np.maximum(self._total(ranks) / np.maximum(self.real.total[donor], 1), 1)
        return pa.table(
            {name: (getattr(self.real, name)[donor] * growth).astype(np.int32) for name in name_counts._SCHEMA.names}
        )

    def _entries(self, ranks: Array, real: dict[str, Array], observed: Array, ids: Array, targets: Array) -> pa.Table:
        """A real name keeps its entities. All other candidates are drawn by their links."""
        donor, total, is_real = self.donor[ranks], self._total(ranks), self.is_real[ranks]
        first, had = self.real.first_entry[donor].astype(np.int64), observed[donor]
        had_derived = self.real.first_entry[donor + 1] - first - had
        most, growth = self.sample.manifest.settings["kb"]["candidates"], round(len(self.key) / len(self.real.key))
        named = (most * (total / _COMMON_LINKS) ** 0.75).round().clip(total > 0, most).astype(np.int64)
        named = np.where(is_real, np.maximum(named, had), named)
        derived = np.minimum(had_derived * np.where(is_real, max(growth, 1), 1), dictionary._MOST_DERIVED)

        offsets = np.append(0, (named + derived).cumsum())
        row = np.repeat(np.arange(len(ranks)), named + derived)
        place = np.arange(len(row)) - offsets[row]
        is_named = place < named[row]
        nth, limit = np.where(is_named, place, place - named[row]), np.where(is_named, had[row], had_derived[row])
        entry = first[row] + np.where(is_named, 0, had[row]) + np.minimum(nth, limit - 1)
        columns = {field.name: real[field.name][entry] for field in dictionary._SCHEMA if pa.types.is_list(field.type)}
        drawn = self.chance.choice(targets, len(row))
        columns["entity"] = np.where(is_real[row] & (nth < limit), ids[columns["entity"]], drawn)
        columns["sources"][is_named & (nth >= limit)] = LINK
        share = is_named * (place + 1.0) ** -2.5  # The first of many has three quarters of the links.
        weight = share * (total / np.maximum(np.bincount(row, share), 1))[row]
        columns["weight"] = np.maximum(weight, is_named).astype(np.float32)
        lists = {name: pa.ListArray.from_arrays(offsets.astype(np.int32), values) for name, values in columns.items()}
        totals = np.bincount(row, columns["weight"]).astype(np.float32)
        return pa.table({"key": self.key[ranks], "total": totals, **lists})

    def _real_spellings(self) -> dict[int, str]:
        """The most linked spelling of each row of the sample's dictionary."""
        folder = Home.at(self.home).build(self.sample.manifest.build).folder / "anchors"
        names = (
            DeltaTable(folder.uri).to_pyarrow_dataset().to_table(["name", "links"]).sort_by("links")["name"].to_pylist()
        )
        rows = find_rows(self.real.key, name_keys(names, self.sample.kb.lexicon.alphabet))
        return dict(zip(rows.tolist(), names, strict=True))


def _made_up(rank: int) -> str:
    parts = [_SYLLABLES[rank // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(5)]
    return f"{''.join(parts[:2])} {''.join(parts[2:])}".title()
