"""How a candidate's title compares with the mention, and with the words around it."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.inner_loops import fetch_ahead, prefetch
from recolink.linking.names import Names
from recolink.linking.vocabulary import Vocabulary, mark_near, word_slot, word_weight
from recolink.release.knowledge_base import Lists
from recolink.text.alphabet import SYMBOL
from recolink.text.tokens import Tokens, spelling_key

MAX_SPELLING = 64
"""Characters of a name that are compared."""


class Column(IntEnum):
    edit_distance = 0
    starts_with = 1
    ends_with = 2
    relative_distance = 3
    mention_words_missing = 4
    extra_title_words = 5
    extra_words_in_text = 6
    extra_words_absent = 7
    extra_words_near = 8
    nearest_extra_word = 9
    extra_words_frequency = 10
    qualifier_in_text = 11
    spelt_as_title = 12
    starts_with_title = 13
    shared_start = 14
    mention_covered = 15
    """By runs of three letters that both have."""
    title_covered = 16


_COLUMNS = len(Column)


@kernel
def spelling_features(
    tokens: Tokens,
    vocabulary: Vocabulary,
    rarity: Array,
    mentions: Names,
    offsets: Array,
    rows: Array,
    title_letters: Lists,
    title_spelling: Array,
    title_words: Lists,
    places: Array,
) -> Array:
    """`places` is 65,536 words of zeros, and is left so."""
    table, table_start, word, first_token, frequency, weight, _ = vocabulary
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    near, letters = np.zeros(len(word), np.float32), np.zeros(MAX_SPELLING, np.uint16)
    for i in range(len(offsets) - 1):
        text, first, end = mentions.text[i], mentions.first_token[i], mentions.end_token[i]
        if offsets[i] == offsets[i + 1]:
            continue
        length = 0
        for at in range(mentions.start[i], mentions.end[i]):
            if tokens.classes[at] >= SYMBOL and length < MAX_SPELLING:
                letters[length] = tokens.folded[at]
                places[letters[length]] |= np.uint64(1) << np.uint64(length)
                length += 1
        own_weight, spelling = 0.0, spelling_key(tokens, mentions.start[i], mentions.end[i])
        for token in range(first, end):
            own_weight += weight[token] + 0.1
        slots = table[table_start[text] : table_start[text + 1]]
        around = (tokens.text_tokens[text], first, end, tokens.text_tokens[text + 1])
        mark_near(first_token, *around, near, 1.0)
        for at in range(offsets[i], offsets[i + 1]):
            fetch_ahead(title_letters, rows, at)
            fetch_ahead(title_words, rows, at)
            prefetch(title_spelling, rows[min(at + 4, len(rows) - 1)])
            row = rows[at]
            title = title_letters.values[title_letters.offsets[row] : title_letters.offsets[row + 1]]
            distance = _edit_distance(length, places, title)
            out[at, Column.edit_distance] = distance
            out[at, Column.relative_distance] = distance / max(length, len(title), 1)
            same_start, ends = True, length <= len(title)
            for place in range(min(length, len(title))):
                same_start &= title[place] == letters[place]
                out[at, Column.shared_start] += same_start / length
                ends = ends and title[len(title) - length + place] == letters[place]
            out[at, Column.starts_with], out[at, Column.ends_with] = same_start and length <= len(title), ends
            out[at, Column.starts_with_title] = same_start and length > len(title)
            runs = _shared_runs(places, title)
            out[at, Column.mention_covered] = min(runs / max(length - 2, 1), 1)
            out[at, Column.title_covered] = runs / max(len(title) - 2, 1)
            out[at, Column.spelt_as_title] = title_spelling[row] == spelling

            shared = extra = present = qualifier = qualifier_present = 0.0
            begin = int64(title_words.offsets[row])
            for entry in range(begin, title_words.offsets[row + 1]):
                said = word_weight(rarity[title_words.values[entry]]) + 0.1
                token = slots[word_slot(slots, word, title_words.values[entry])]
                if token >= 0 and near[token] < 0:
                    shared += said
                    continue
                extra += said
                out[at, Column.extra_title_words] += 1
                in_qualifier = entry - begin >= title_words.size[row]
                qualifier += said * in_qualifier
                if token >= 0:
                    present += said
                    qualifier_present += said * in_qualifier
                    out[at, Column.extra_words_near] += said * near[token]
                    out[at, Column.extra_words_frequency] += said * np.log1p(frequency[token])
                    out[at, Column.nearest_extra_word] = max(out[at, Column.nearest_extra_word], said * near[token])
            out[at, Column.mention_words_missing] = max(0.0, 1 - shared / max(own_weight, 0.1))
            out[at, Column.extra_words_absent] = extra - present
            out[at, Column.extra_words_in_text] = present / extra if extra else -1
            out[at, Column.qualifier_in_text] = qualifier_present / qualifier if qualifier else -1
            out[at, Column.extra_words_near] /= max(extra, 0.1)
            out[at, Column.extra_words_frequency] /= max(extra, 0.1)
        mark_near(first_token, *around, near, 0.0)
        for place in range(length):
            places[letters[place]] = 0
    return out


@step
def _shared_runs(places: Array, title: Array) -> int:
    """How many of the title's runs of three letters the mention has."""
    runs, singles, pairs, one = 0, np.uint64(0), np.uint64(0), np.uint64(1)
    for letter in title:
        runs += (pairs << one) & places[letter] != 0
        singles, pairs = places[letter], (singles << one) & places[letter]
    return runs


@step
def _edit_distance(length: int, places: Array, title: Array) -> int:
    """Levenshtein's distance, a column at a time in one word (Myers, 1999).

    `places` has, for each letter, a bit for each place where the mention has it.
    """
    if length == 0:
        return len(title)
    one = np.uint64(1)
    top, rising, falling, distance = one << np.uint64(length - 1), ~np.uint64(0), np.uint64(0), length
    for letter in title:
        equal = places[letter]
        same = (((equal & rising) + rising) ^ rising) | equal | falling
        more, less = falling | ~(same | rising), rising & same
        distance += int64(more & top != 0) - int64(less & top != 0)
        more = (more << one) | one
        rising, falling = (less << one) | ~(same | more), more & same
    return distance
