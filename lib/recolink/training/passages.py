"""Cutting a held-out page into examples, some as they are and some made to look like news."""

import random
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from recolink.compiled import Array
from recolink.tables.examples import Example, Split, View
from recolink.training import labels as origins
from recolink.training.labels import Labels

_SPLITS: dict[Split, float] = {"fold_0": 0.08, "fold_1": 0.84, "calibration": 0.05, "validation": 0.03}
"""The first global ranker has the last word, and gains most from more examples."""
GOLD_SPLITS: dict[Split, float] = {"fold_0": 0.38, "fold_1": 0.41, "calibration": 0.13, "validation": 0.08}
_NEWS_SHARE, _MOST_NEWS = 0.3, 60
"""Of a page's mentions. More would mostly repeat its names."""
_REMOVED_SHARE = 0.05
"""Of the calibration mentions, those whose entity is taken out of the knowledge base."""
_RARE_LINKS, _RARE_REMOVED_IN_NEWS = 20, 0.5
"""Names with so few links are half as common in real news as among those that editors link. The rest are unknown."""
_BARE_SURNAME_SHARE = 0.3
_RAW_PASSAGES = 2
_ACCENTED = re.compile("[À-ž]")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}\.) (?=[A-Z])|(?<=。)|\n")


def choose_split(chance: random.Random, shares: dict[Split, float]) -> Split:
    return chance.choices(list(shares), list(shares.values()))[0]


def page_examples(title: str, text: str, labels: Labels, mentions: int, news: bool) -> Iterator[Example]:
    """About this many mentions, the same on every run."""
    chance = random.Random(title)
    split = choose_split(chance, _SPLITS)

    def example(view: View, first: int, end: int, chosen: Array) -> Example:
        passage, starts, ends = (
            text[first:end],
            (labels.start[chosen] - first).tolist(),
            (labels.end[chosen] - first).tolist(),
        )
        entities = labels.entity[chosen].tolist()
        if view == "news":
            passage = _as_typeset(passage, ends[0], chance)
        rare = (labels.links[chosen] < _RARE_LINKS) & (view == "news")
        shares = np.where(rare, _RARE_REMOVED_IN_NEWS, _REMOVED_SHARE) * (split == "calibration" and view != "raw")
        removed = {
            entity for entity, share in dict(zip(entities, shares, strict=True)).items() if chance.random() < share
        }
        hidden = [entity if entity in removed else -1 for entity in entities]
        return Example(f"{title}#{view}-{first}", split, view, passage, starts, ends, entities, hidden)

    def within(first: int, end: int) -> Array:
        inside = np.arange(*np.searchsorted(labels.start, [first, end]))
        return inside[labels.end[inside] <= end]

    budget = mentions * (1 - _NEWS_SHARE * news)
    for first, end in _passages(text, chance, (1500, 3000, 6000), lead_first=True):
        chosen = within(first, end)
        chosen = chosen[labels.origin[chosen] <= origins.LINKED][: max(int(budget), 20)]
        if budget > 0 and len(chosen):
            budget -= len(chosen)
            yield example("article", first, labels.end[chosen[-1]] + 200 if budget < 0 else end, chosen)

    budget = min(mentions * _NEWS_SHARE, _MOST_NEWS) * news
    for first, end in _passages(text, chance, (1, 1, 300, 800, 2000), lead_first=False):
        if budget <= 0:
            break
        # A guessed label may train a ranker, and must not measure or calibrate one.
        chosen = _as_in_news(labels, within(first, end), split.startswith("fold"), chance)
        if len(chosen) and _is_prose(text[first:end]):
            budget -= len(chosen)
            yield example("news", first, end, chosen)

    if split in ("calibration", "validation"):
        prose = [
            bounds
            for bounds in _passages(text, chance, (600, 2500), lead_first=False)
            if _is_prose(text[slice(*bounds)])
        ]
        for first, end in prose[:_RAW_PASSAGES]:
            chosen = within(first, end)
            yield example("raw", first, end, chosen[labels.origin[chosen] != origins.COMMON_NOUN])


def _passages(text: str, chance: random.Random, lengths: tuple[int, ...], lead_first: bool) -> list[tuple[int, int]]:
    """Runs of whole sentences, in random order."""
    bounds, first, wanted = [], 0, chance.choice(lengths)
    for boundary in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if boundary - first >= wanted or boundary == len(text) > first:
            bounds.append((first, boundary))
            first, wanted = boundary, chance.choice(lengths)
    rest = bounds[lead_first:]
    chance.shuffle(rest)
    return [*bounds[:lead_first], *rest]


def _is_prose(passage: str) -> bool:
    """Lists and headings have more lines than sentences."""
    return passage.count(".") + passage.count("。") >= max(1, 0.8 * passage.strip().count("\n"))


def _as_in_news(labels: Labels, inside: Array, guesses: bool, chance: random.Random) -> Array:
    """Each name once, and often only a few of them. Most surnames have the full name in the same passage."""
    present, share = set(labels.key[inside].tolist()), chance.choice((0.4, 1))
    usable = {origins.LINKED, origins.REPEATED}
    if chance.random() < _BARE_SURNAME_SHARE:
        usable.add(origins.SHORTENED)
    if guesses:
        usable.add(origins.USUAL_SENSE)
    first_of_key: dict[int, int] = {}
    for at in inside.tolist():
        introduced = labels.origin[at] == origins.SHORTENED and labels.source_key[at] in present
        if introduced or labels.origin[at] in usable:
            first_of_key.setdefault(labels.key[at], at)
    return np.array([at for at in first_of_key.values() if chance.random() < share], np.int64)


def _as_typeset(passage: str, first_mention_end: int, chance: random.Random) -> str:
    """Sometimes with a dateline in capitals, or without accents, as wire services write. Offsets stay the same."""
    if first_mention_end < 100 and chance.random() < 0.25:
        passage = "".join(letter.upper()[0] for letter in passage[:first_mention_end]) + passage[first_mention_end:]
    if chance.random() < 0.3:
        passage = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], passage)
    return passage
