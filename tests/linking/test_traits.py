import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linking.arrays import one_mention, title_text, word_lists
from recolink.linking.traits import Column, sameness, style_features


def style(name, title):
    titles = title_text([title])
    [found] = style_features(*one_mention(name, 0, len(name)), np.array([0, 1]), titles)
    return {column.name: found[column] for column in Column}


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        ("airstrikes", "Air strike", {"title_spaces": 1, "title_ends_small": 1, "name_is_plural": 1}),
        ("J. G. Ballard", "J.G. Ballard", {"title_spaces": -1, "title_has_stop": 2, "title_small_words": 0}),
        ("Cordoba", "Córdoba, Spain", {"title_has_comma": 1, "title_has_accent": 1, "name_has_accent": 0}),
        ("Giants", "Giants (Norse myth)", {"title_is_plural": 1, "qualifier_is_name": 1, "title_ends_small": 0}),
        ("zero", "0 (number)", {"title_opens_with_number": 1, "qualifier_is_name": 0, "title_spaces": 0}),
        ("苹果", "苹果（2007年电影）", {"qualifier_is_name": 1, "title_length": 11, "title_spaces": 0}),
        ("Sun", "Sun", {"qualifier_is_name": -1, "title_length": 3, "title_is_plural": 0}),
    ],
)
def test_the_style_of_a_title(name, title, expected):
    found = style(name, title)
    assert {column: found[column] for column in expected} == expected


@given(st.text(" (),.aZé0北"), st.text(" (),.aZé0北"))
def test_any_title_has_a_style(name, title):
    assert np.isfinite(list(style(name, title).values())).all()


def test_links_that_all_say_the_same_are_alike():
    bags = word_lists([{}, {"ant": 1, "bee": 1, "cat": 1}, {"ant": 3, "bee": 2}])
    assert sameness(bags, np.arange(3)).ravel().tolist() == pytest.approx([0, 0, (3 * 2 + 2 * 1) / (5 + 5) ** 2])
