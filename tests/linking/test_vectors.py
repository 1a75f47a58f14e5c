import numpy as np

from linking.arrays import frozen, lists, one_mention
from recolink.linking.vectors import SPAN_SIGNS, TITLE_SIGNS, span_signs, title_signs, vector_features
from recolink.release.knowledge_base import Vectors
from recolink.tables.vector_learning import learn_vectors
from recolink.text.language import ENGLISH
from recolink.text.tokens import VOCABULARY, tokenize

RARITY = frozen(np.full(VOCABULARY, 100), np.uint8)
SENSES = {"F.C.": "The striker went on loan to {} and scored.", "railway station": "Slow trains call at {} every hour."}


def signs_of_span(sentence, name):
    start = sentence.index("{}")
    tokens, mention = one_mention(sentence.format(name), start, start + len(name))
    return span_signs(tokens, RARITY, mention)


def signs_of_titles(titles):
    return title_signs(lists([tokenize([title], ENGLISH).word for title in titles]), np.arange(len(titles)))


def test_a_title_never_seen_gains_from_titles_like_it():
    links = [(number, f"Town{number}", sense) for number in range(300) for sense in SENSES]
    tables = learn_vectors(
        np.array([number for number, *_ in links]),
        np.arange(len(links), dtype=np.int32),
        np.vstack([signs_of_span(SENSES[sense], name) for _, name, sense in links]),
        signs_of_titles([f"{name} {sense}" for _, name, sense in links]),
    )
    vectors = Vectors(*(frozen(table, np.int8) for table in tables))
    titles = signs_of_titles([f"Elsewhere {sense}" for sense in SENSES])
    club, station = (
        vector_features(vectors, signs_of_span(sentence, "Elsewhere"), np.array([0, 2]), titles)
        for sentence in SENSES.values()
    )
    assert (club[0] > club[1] + 1).all()
    assert (station[1] > station[0] + 1).all()


def test_without_links_no_title_is_preferred():
    nothing = np.zeros(0, np.int32)
    tables = learn_vectors(nothing, nothing, nothing.reshape(0, SPAN_SIGNS), nothing.reshape(0, TITLE_SIGNS))
    vectors = Vectors(*(frozen(table, np.int8) for table in tables))
    spans, titles = signs_of_span("At {}.", "Leeds"), signs_of_titles(["Leeds", "", "Leeds United F.C."])
    assert not vector_features(vectors, spans, np.array([0, 3]), titles).any()
