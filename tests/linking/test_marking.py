import numpy as np
import pytest

from recolink import Linker
from recolink.linking.candidates import Column as Found
from recolink.linking.marking import Column, marking_features
from recolink.linking.reading import Reading
from recolink.text.language import ENGLISH

TEXT = "Mercury is a planet, and Venus is nearer to Mercury than Mars is."
PLANET, VENUS, SECOND_MERCURY = (13, 19), (25, 30), (44, 51)


@pytest.fixture(scope="module")
def marking(sample_home):
    lexicon = Linker.load(sample_home).kb.lexicon

    def read(*spans):
        reading = Reading(lexicon, ENGLISH, [TEXT] * len(spans), spans)
        count = len(reading.mentions.key)
        return marking_features(reading, np.zeros((count, len(Found)), np.float32), np.zeros(count, np.float32))

    return read


def test_a_span_is_compared_with_the_others_of_its_text(marking):
    found = marking([PLANET, VENUS, SECOND_MERCURY], [VENUS])
    assert found[:, Column.other_spans].tolist() == [2, 2, 2, 0]
    assert found[:, Column.tokens_since_span].tolist() == [100, 1, 3, 100]
    assert found[:, Column.tokens_until_span].tolist() == [1, 3, 100, 100]
    assert found[:, Column.spans_in_lower_case] == pytest.approx([0, 1 / 3, 1 / 3, 0])
    assert found[1:, [Column.times_named, Column.named_before]].tolist() == [[1, 0], [2, 1], [1, 0]]


def test_the_order_of_the_spans_changes_nothing(marking):
    spans = [PLANET, VENUS, SECOND_MERCURY]
    assert marking(spans[::-1]).tolist() == marking(spans)[::-1].tolist()


def test_a_found_name_is_like_a_lone_span(marking):
    assert marking([VENUS])[0].tolist() in marking(None).tolist()
