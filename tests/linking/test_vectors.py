import numpy as np
import pyarrow as pa

from linking.arrays import frozen, lists, one_mention, title_text
from recolink.linking import habits
from recolink.linking.signs import Passages, choice_signs, span_signs, title_signs
from recolink.linking.vectors import vector_features
from recolink.release.knowledge_base import Vectors
from recolink.tables.vector_views import LINK_SIGNS, learn_vectors
from recolink.text.language import ENGLISH
from recolink.text.tokens import VOCABULARY, tokenize

RARITY = frozen(np.full(VOCABULARY, 100), np.uint8)
SENSES = {
    "{} F.C.": "The striker went on loan to {} and scored.",
    "{} railway station": "Slow trains call at {} every hour.",
}


def read(sentence, name, titles):
    start, offsets = sentence.index("{}"), np.array([0, len(titles)])
    tokens, mention = one_mention(sentence.format(name), start, start + len(name))
    words = title_signs(lists([tokenize([title], ENGLISH).word for title in titles]), np.arange(len(titles)))
    choices = choice_signs(tokens, mention, offsets, title_text(titles), words)
    return mention, span_signs(tokens, RARITY, mention), Passages.of(tokens, RARITY), offsets, words, choices


def learned(senses, names):
    rows = []
    for name in names:
        for title, sentence in senses.items():
            mention, spans, passages, _, words, choices = read(sentence, name, [title.format(name)])
            row = (mention.key[0], len(rows), len(rows), spans[0], words[0], choices[0], passages.signs)
            rows.append(dict(zip(LINK_SIGNS.names, row, strict=True)))
    (table,) = learn_vectors(iter([pa.Table.from_pylist(rows, LINK_SIGNS)]))
    return Vectors(*(frozen(column.combine_chunks().flatten(), np.int8) for column in table.columns))


def features(vectors, sentence, name, titles):
    mention, spans, passages, offsets, words, choices = read(sentence, name, titles)
    return (
        vector_features(vectors, spans, offsets, words),
        habits.habit_features(vectors, spans, passages, passages.around(mention), offsets, choices),
    )


def test_a_title_never_seen_gains_from_titles_like_it():
    vectors = learned(SENSES, [f"Town{number}" for number in range(300)])
    titles = [title.format("Elsewhere") for title in SENSES]
    for right, sentence in enumerate(SENSES.values()):
        of_title, of_habit = features(vectors, sentence, "Elsewhere", titles)
        assert (of_title[right] > of_title[1 - right] + 1).all()
        assert (of_habit[right] > of_habit[1 - right] + 0.1).all()


def test_a_word_far_from_the_mention_tells_how_its_writer_links():
    senses = {title: "They had {}" + " and so on" * 20 + end for title, end in (("{}", " whilst"), ("{}y", " anyway"))}
    vectors = learned(senses, [f"Thing{number}" for number in range(300)])
    passage = habits.COLUMNS.index("wording_fits_passage")
    for right, sentence in enumerate(senses.values()):
        _, of_habit = features(vectors, sentence, "Other", ["Other", "Othery"])
        assert of_habit[right, passage] > of_habit[1 - right, passage] + 0.5


def test_habits_compare_a_mentions_candidates():
    vectors = learned(SENSES, [f"Town{number}" for number in range(50)])
    sentence, titles = "Trains call at {}.", ["Leeds", "Leeds F.C.", "Leeds railway station"]
    _, of_habit = features(vectors, sentence, "Leeds", titles)
    assert of_habit.any(axis=0).all()
    assert np.allclose(of_habit.sum(axis=0), 0, atol=1e-4)
    assert not features(vectors, sentence, "Leeds", titles[:1])[1].any()


def test_without_links_no_title_is_preferred():
    for block in features(learned(SENSES, []), "At {}.", "Leeds", ["Leeds", "", "Leeds United F.C."]):
        assert not block.any()


def test_a_release_without_habits_keeps_its_other_vectors():
    vectors = learned(SENSES, [f"Town{number}" for number in range(50)])
    asked = ("Trains call at {}.", "Leeds", ["Leeds F.C.", "Leeds railway station"])
    of_title, of_habit = features(Vectors(vectors.span, vectors.title), *asked)
    assert np.array_equal(of_title, features(vectors, *asked)[0])
    assert not of_habit.any()
