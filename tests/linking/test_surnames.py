import pytest

from recolink import Linker
from recolink.linking.candidates import Column
from recolink.linking.reading import Reading
from recolink.text.language import ENGLISH


@pytest.mark.parametrize(
    ("longer", "is_surname"),
    [("Zelda Oregon", 1), ("Zelda Q. Oregon", 1), ("Zelda of Oregon", 0), ("ZQB Oregon", 0), ("Venus Oregon", 0)],
)
def test_a_name_is_a_surname_after_a_personal_name_that_ends_with_it(sample_home, longer, is_surname):
    text = f"They met {longer} at noon, and Oregon"
    spans = [(len(text) - len("Oregon"), len(text))]
    found = Reading(Linker.load(sample_home).kb.lexicon, ENGLISH, [text], [spans]).candidates.features
    assert set(found[:, Column.is_a_surname_here]) == {is_surname}
