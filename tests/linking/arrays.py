"""Small kernel inputs from plain Python values."""

import numpy as np

from recolink.linking.names import given_names
from recolink.linking.title_match import TitleText
from recolink.release.knowledge_base import COUNT_BITS, Joined, Lists
from recolink.text.alphabet import build_alphabet
from recolink.text.language import ENGLISH
from recolink.text.tokens import tokenize


def frozen(values, dtype):
    """Read-only like a release's arrays, so that the kernels are not compiled a second time."""
    array = np.array(values, dtype)
    array.flags.writeable = False
    return array


def lists(rows, sizes=None, dtype=np.int32):
    return Lists(
        frozen(np.cumsum([0, *map(len, rows)]), np.uint32),
        frozen([value for row in rows for value in row], dtype),
        frozen(list(map(len, rows)) if sizes is None else sizes, np.int32),
    )


def word_lists(bags):
    rows = [
        [int(tokenize([word], ENGLISH).word[0]) << COUNT_BITS | count for word, count in bag.items()] for bag in bags
    ]
    return lists(rows, [sum(bag.values()) for bag in bags])


def title_text(titles):
    return TitleText.of(Joined("".join(titles), np.cumsum([0, *map(len, titles)])), build_alphabet())


def one_mention(text, start, end):
    tokens = tokenize([text], ENGLISH)
    return tokens, given_names(tokens, frozen([], np.int64), np.array([0]), np.array([start]), np.array([end]))
