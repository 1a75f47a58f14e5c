import numpy as np

from recolink.release.knowledge_base import Totals
from recolink.settings.kb import KbSettings
from recolink.tables.corpus import Corpus
from recolink.tables.word_lists import context_words, description_words, usage_words
from recolink.text.language import ENGLISH

LINKS = np.array([1, 10, 100, 1000, 500_000])


def corpus(entities):
    return Corpus(None, ENGLISH, KbSettings(), Totals(entities, entities, 30 * entities))


def test_a_small_knowledge_base_keeps_what_the_settings_say():
    assert description_words(corpus(100)) == description_words(corpus(700_000)) == 100
    assert context_words(corpus(700_000), LINKS).astype(int).tolist() == [36, 64, 150, 400, 400]
    assert usage_words(corpus(700_000), LINKS)[-1] == 1200


def test_a_full_wikipedia_shortens_all_but_the_contexts_of_well_linked_entities():
    assert description_words(corpus(7_000_000)) == 32
    assert context_words(corpus(7_000_000), LINKS).astype(int).tolist() == [3, 6, 21, 400, 400]
