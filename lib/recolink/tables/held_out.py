"""Slices of the pages, chosen by a hash of the title so that they stay the same from dump to dump."""

from typing import NamedTuple

from pyspark.sql import Column
from pyspark.sql import functions as F

from recolink.settings.kb import KbSettings


def _draw(purpose: str) -> Column:
    """A number from 0 to 1 for each page."""
    return F.pmod(F.xxhash64("title", F.lit(purpose)), F.lit(10**9)) / 10**9


def is_gate_page(kb: KbSettings) -> Column:
    """No release counts these pages' links, so the gate can compare releases on them."""
    return (F.col("kind") == "article") & (_draw("gate") < kb.gate_share)


def is_counted(kb: KbSettings) -> Column:
    """The articles whose links make up the statistics."""
    return (F.col("kind") == "article") & ~is_gate_page(kb)


class Turns(NamedTuple):
    """In each turn, another share of the pages trains the rankers, against statistics made without it."""

    numbers: range
    share: float

    def is_held_out(self, turn: int) -> Column:
        return F.floor(_draw("training") / self.share) == turn


def is_sampled(share: float) -> Column:
    return _draw("sample") < share
