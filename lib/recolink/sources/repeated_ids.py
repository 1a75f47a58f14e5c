"""Noticing that documents share an id, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from zlib import crc32

MAX_IDS = 20_000


@dataclass
class IdCounts:
    """How often each id came. Past `MAX_IDS` it keeps one id in 2, 4, 8 and so on, chosen by hash."""

    seen: Counter[str] = field(default_factory=Counter)
    one_in: int = 1

    def count(self, ids: Iterable[str]) -> None:
        self.seen.update(filter(self._keeps, ids))
        self._thin_out()

    def add(self, other: "IdCounts") -> None:
        while self.one_in < other.one_in:
            self._halve()
        self.seen.update({name: times for name, times in other.seen.items() if self._keeps(name)})
        self._thin_out()

    def warning(self) -> str | None:
        if not (repeats := (self.seen.total() - len(self.seen)) * self.one_in):
            return None
        number = f"{repeats:,}" if self.one_in == 1 else f"about {repeats:,}"
        return (
            f"repeated ids: {number}, such as '{self.seen.most_common(1)[0][0][:200]}'; "
            "each document is linked, and `file` and `offset` tell them apart"
        )

    def _keeps(self, name: str) -> bool:
        return crc32(name.encode()) % self.one_in == 0

    def _thin_out(self) -> None:
        while len(self.seen) > MAX_IDS:
            self._halve()

    def _halve(self) -> None:
        self.one_in *= 2
        self.seen = Counter({name: times for name, times in self.seen.items() if self._keeps(name)})
