"""How the given spans of a text were chosen.

One source marks a few names, and another marks concepts and whole phrases. A span's likely sense depends on which.
"""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, kernel
from recolink.linking.candidates import Column as Found
from recolink.linking.hash_table import in_text, new_table, slot_of
from recolink.linking.name_features import Column as Look
from recolink.linking.names import Names
from recolink.linking.reading import Reading
from recolink.text.names import LOWER_CASE

_FAR = 100


class Column(IntEnum):
    times_named = 0
    named_before = 1
    tokens_since_span = 2
    tokens_until_span = 3
    other_spans = 4
    spans_a_token = 5
    spans_in_lower_case = 6
    """This and the rest are means over the other spans."""
    spans_link_probability = 7
    spans_log_weight = 8
    spans_words = 9
    spans_of_dates = 10
    spans_unseen = 11
    spans_prior = 12
    spans_not_titles = 13
    spans_spelt_as_titles = 14


_COLUMNS = len(Column)


def marking_features(reading: Reading, best: Array, spelt_as_title: Array) -> Array:
    """A row for each mention, from the dictionary's features of its best candidate. A found name has no other spans."""
    looks, is_title = reading.mention_features, best[:, Found.is_title]
    habits = [
        looks[:, Look.letter_case] == LOWER_CASE,
        looks[:, Look.link_probability],
        np.log1p(looks[:, Look.name_weight]),
        looks[:, Look.name_words],
        looks[:, Look.is_date],
        best[:, Found.name_links] == 0,
        best[:, Found.prior],
        is_title == 0,
        (is_title == 2) * spelt_as_title,
    ]
    out = np.zeros((len(looks), _COLUMNS), np.float32)
    _count_repeats(reading.mentions, reading.matches, out)
    given = reading.mentions.take(np.arange(reading.given))
    order = np.lexsort((given.end, given.start))
    _compare_spans(reading.mentions, len(reading.tokens.text_start), order, looks, np.stack(habits, axis=1), out)
    return out


@kernel
def _count_repeats(mentions: Names, matches: Names, out: Array) -> None:
    table = new_table(len(matches.key))
    times, earliest = np.zeros(len(table), np.int64), np.zeros(len(table), np.int64)
    for i in range(len(matches.key)):
        key = in_text(matches.text[i], matches.key[i])
        slot = slot_of(table, key)
        if table[slot] == 0:
            table[slot], earliest[slot] = key, matches.first_token[i]
        times[slot] += 1
    for i in range(len(out)):
        slot = slot_of(table, in_text(mentions.text[i], mentions.key[i]))
        out[i, Column.times_named] = times[slot]
        out[i, Column.named_before] = times[slot] > 0 and earliest[slot] < mentions.first_token[i]
        out[i, Column.tokens_since_span] = out[i, Column.tokens_until_span] = _FAR


@kernel
def _compare_spans(mentions: Names, texts: int, order: Array, looks: Array, habits: Array, out: Array) -> None:
    """`order` has the given spans by position."""
    spans, totals = np.zeros(texts), np.zeros((texts, habits.shape[1]))
    for place, i in enumerate(order):
        before = order[place - 1]
        if place and mentions.text[before] == mentions.text[i]:
            gap = min(max(mentions.first_token[i] - mentions.end_token[before], 0), _FAR)
            out[i, Column.tokens_since_span] = out[before, Column.tokens_until_span] = gap
        spans[mentions.text[i]] += 1
        for habit in range(habits.shape[1]):
            totals[mentions.text[i], habit] += habits[i, habit]
    for i in order:
        text = mentions.text[i]
        out[i, Column.other_spans] = spans[text] - 1
        out[i, Column.spans_a_token] = (spans[text] - 1) / (looks[i, Look.text_tokens] + 1)
        for habit in range(habits.shape[1]):
            out[i, Column.spans_in_lower_case + habit] = (totals[text, habit] - habits[i, habit]) / spans[text]
