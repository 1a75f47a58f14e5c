"""Whether a mention is a candidate's title to the letter, and what that title means where others write it.

An editor who writes a title as it stands seldom means another page, so a space or a capital can decide.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.inner_loops import prefetch
from recolink.linking.name_features import link_probability
from recolink.linking.names import Names
from recolink.release.arrays import find_rows
from recolink.release.knowledge_base import Dictionary, Joined
from recolink.text.alphabet import LOWER, code_points, look_up
from recolink.text.names import QUALIFIER_ENDS, bare_title
from recolink.text.tokens import Tokens, span_key

_COMMA, _QUALIFIER_ENDS = ord(","), [*map(ord, QUALIFIER_ENDS)]


class Match(IntEnum):
    writes_title = 0
    """Here and below, the case of the first letter is free."""
    writes_bare_title = 1
    folds_to_bare_title = 2
    adds_ending_to_title = 3
    stops_at_comma = 4
    written_in_title = 5
    folded_in_title = 6


class Usage(IntEnum):
    title_links = 0
    """To the candidate, under its bare title."""
    title_share_of_links = 1
    title_prior = 2
    title_links_elsewhere = 3
    title_lower_share = 4
    title_prose_share = 5
    title_spelling_share = 6
    title_pages = 7
    title_link_probability = 8
    title_is_the_name = 9


_MATCHES, _USAGES = len(Match), len(Usage)


class TitleText(NamedTuple):
    """The candidates' titles, end to end."""

    points: Array
    folded: Array
    classes: Array
    start: Array
    """Of each, and the end."""
    bare_end: Array

    @classmethod
    def of(cls, titles: Joined, alphabet: Array) -> TitleText:
        text, start = titles
        points, bare_end = code_points(text), start[1:].copy()
        qualified = np.nonzero(np.append(points, 0)[bare_end - 1, None] == _QUALIFIER_ENDS)[0]
        bounds = zip(start[qualified].tolist(), bare_end[qualified].tolist(), strict=True)
        bare_end[qualified] = [first + len(bare_title(text[first:end])) for first, end in bounds]
        return cls(points, *look_up(alphabet, points), start, bare_end)


@kernel
def match_features(tokens: Tokens, mentions: Names, offsets: Array, titles: TitleText) -> Array:
    out = np.zeros((len(titles.bare_end), _MATCHES), np.float32)
    for i in range(len(offsets) - 1):
        start, length = int64(mentions.start[i]), int64(mentions.end[i] - mentions.start[i])
        for at in range(offsets[i], offsets[i + 1] if length else 0):
            first, bare_end, end, match = titles.start[at], titles.bare_end[at], titles.start[at + 1], out[at]
            for place in range(first, end - length + 1):
                written, folded = _compare(tokens, start, titles, place, length)
                match[Match.written_in_title] = max(match[Match.written_in_title], written)
                if folded and place + length <= bare_end:
                    match[Match.folded_in_title] = 1
                if place == first:
                    match[Match.writes_title] = written and first + length == end
                    match[Match.writes_bare_title] = written and first + length == bare_end
                    match[Match.folds_to_bare_title] = folded and first + length == bare_end
                    more = first + length < end
                    match[Match.stops_at_comma] = written and more and titles.points[first + length] == _COMMA
            if end - first < length:
                has_ending = _compare(tokens, start, titles, first, end - first)[0]
                for place in range(start + end - first, start + length):
                    has_ending &= tokens.classes[place] == LOWER
                match[Match.adds_ending_to_title] = has_ending
    return out


@step
def _compare(tokens: Tokens, start: int, titles: TitleText, place: int, length: int) -> tuple[bool, bool]:
    """Whether two runs of letters are the same as written, and when folded."""
    written = True
    for letter in range(length):
        if tokens.folded[start + letter] != titles.folded[place + letter]:
            return False, False
        free = letter == 0 and tokens.classes[start] != titles.classes[place]
        written &= free or tokens.points[start + letter] == titles.points[place + letter]
    return written, True


@kernel
def usage_features(
    dictionary: Dictionary, mentions: Names, offsets: Array, titles: TitleText, entities: Array, links: Array
) -> Array:
    """`links` is each candidate's count under all of its names."""
    out = np.zeros((len(entities), _USAGES), np.float32)
    keys = np.empty(len(entities), np.int64)
    for at in range(len(keys)):
        keys[at] = span_key(titles.folded, titles.classes, titles.start[at], titles.bare_end[at])
    rows = find_rows(dictionary.key, keys)
    for i in range(len(offsets) - 1):
        for at in range(offsets[i], offsets[i + 1]):
            _fetch_ahead(dictionary, rows, at)
            row, usage = rows[at], out[at]
            usage[Usage.title_is_the_name] = keys[at] == mentions.key[i]
            if row < 0:
                continue
            for entry in range(dictionary.first_entry[row], dictionary.first_entry[row + 1]):
                if dictionary.entity[entry] == entities[at]:
                    usage[Usage.title_links] = dictionary.weight[entry]
                    usage[Usage.title_lower_share] = dictionary.lower_share[entry] / 255
                    usage[Usage.title_prose_share] = dictionary.prose_share[entry] / 255
                    usage[Usage.title_spelling_share] = dictionary.spelling_share[entry] / 255
                    break
            usage[Usage.title_share_of_links] = usage[Usage.title_links] / (links[at] + 1)
            usage[Usage.title_prior] = usage[Usage.title_links] / (dictionary.total[row] + 0.1)
            usage[Usage.title_links_elsewhere] = dictionary.total[row] - usage[Usage.title_links]
            usage[Usage.title_pages] = dictionary.pages[row]
            usage[Usage.title_link_probability] = link_probability(dictionary, row)
    return out


@step
def _fetch_ahead(dictionary: Dictionary, rows: Array, at: int) -> None:
    row, entry = rows[min(at + 8, len(rows) - 1)], dictionary.first_entry[max(rows[min(at + 4, len(rows) - 1)], 0)]
    prefetch(dictionary.first_entry, row)
    prefetch(dictionary.total, row)
    prefetch(dictionary.pages, row)
    prefetch(dictionary.linked_pages, row)
    prefetch(dictionary.entity, entry)
    prefetch(dictionary.weight, entry)
    for shares in (dictionary.lower_share, dictionary.prose_share, dictionary.spelling_share):
        prefetch(shares, entry)
