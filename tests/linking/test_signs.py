import random

import numpy as np
import pytest

from linking.arrays import frozen, lists, one_mention, title_text
from recolink.linking.names import given_names
from recolink.linking.signs import WORDING_SIGNS, Passages, choice_signs, title_signs
from recolink.text.language import ENGLISH
from recolink.text.tokens import VOCABULARY, tokenize

RARITY = frozen(np.full(VOCABULARY, 100), np.uint8)


def signs_of(name, title):
    tokens, mention = one_mention(f"See {name}.", 4, 4 + len(name))
    words = title_signs(lists([tokenize([title], ENGLISH).word]), np.arange(1))
    return choice_signs(tokens, mention, np.arange(2), title_text([title]), words)[0].tolist()


WORDINGS = [
    [("Leeds", "Leeds"), ("riff", "Riff"), ("北京", "北京")],
    [("volts", "Volt"), ("Jebusites", "Jebusite")],
    [("biologist", "Biology"), ("Sociologist", "Sociology")],
    [("Spain", "Spain national football team"), ("Peru", "Peru national football team")],
    [("Spain", "Spain (band)"), ("Peru", "Peru (band)")],
    [("Lazio", "S.S. Lazio"), ("Monopoli", "S.S. Monopoli")],
    [("北京", "北京市"), ("上海", "上海市")],
    [("Dutch", "Netherlands"), ("Jesuits", "Society of Jesus")],
]


@pytest.mark.parametrize("pairs", WORDINGS)
def test_names_that_differ_from_their_titles_in_one_way_share_a_wording(pairs):
    signs = [signs_of(*pair) for pair in pairs]
    assert len({tuple(own[:WORDING_SIGNS]) for own in signs}) == 1
    assert len({tuple(own[WORDING_SIGNS:]) for own in signs}) == len(pairs)


def test_other_ways_have_other_wordings():
    assert len({tuple(signs_of(*pairs[0])[:WORDING_SIGNS]) for pairs in WORDINGS}) == len(WORDINGS)


def signs_around_each_word(texts, text):
    tokens = tokenize(texts, ENGLISH)
    own = slice(*tokens.text_tokens[text : text + 2])
    start, end = tokens.start[own].astype(np.int64), tokens.end[own].astype(np.int64)
    passages = Passages.of(tokens, RARITY)
    around = passages.around(given_names(tokens, frozen([], np.int64), np.full(len(start), text), start, end))
    return [passages.signs[passages.first_sign[at] : passages.first_sign[at + 1]].tolist() for at in around]


@pytest.mark.parametrize("seed", range(5))
def test_a_passage_has_each_word_once_whatever_the_other_texts(seed):
    chance = random.Random(seed)
    words = [
        chance.choices(["one", "two", "red", "oak", "elm"], k=chance.choice([0, 1, 7, 499, 1300])) for _ in range(6)
    ]
    texts = [" ".join(some) for some in words]
    for number, text in enumerate(texts):
        passages = signs_around_each_word(texts, number)
        assert passages == signs_around_each_word([text], 0)
        assert [len(signs) for signs in passages] == [len(set(words[number]))] * len(passages)


def test_a_long_text_has_several_passages():
    passages = signs_around_each_word(["oak " * 400 + "elm " * 400], 0)
    assert len(passages[0]) == len(passages[-1]) == 1
    assert passages[0] != passages[-1]
