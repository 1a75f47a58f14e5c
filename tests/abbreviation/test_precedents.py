import pytest

from recolink.abbreviation.pairs import example
from recolink.abbreviation.precedents import Precedents
from recolink.abbreviation.proposer import gold_choices


def choices_of(*pairs):
    return gold_choices([example(*pair) for pair in pairs])


@pytest.mark.parametrize(
    ("name", "short", "agrees"),
    [
        ("上海勤拙网络公司", "勤拙公司", True),
        ("上海勤拙网络公司", "上海勤拙", False),
        ("上海勤拙箱包有限公司", "勤拙公司", True),
    ],
)
def test_a_precedent_lends_its_choice_across_other_words_and_lengths(name, short, agrees):
    precedents = Precedents.of(choices_of(("上海顶新箱包公司", "顶新公司"), ("北京大学", "北大")))
    assert (precedents.features(choices_of((name, short)))["precedents_closely_same"] > 0) == agrees


def test_the_nearer_precedent_has_more_say():
    precedents = Precedents.of(choices_of(("新田县人民法院", "新田法院"), ("茂名市人民医院", "人民医院")))
    found = precedents.features(choices_of(("桂阳县人民法院", "桂阳法院"), ("桂阳县人民法院", "人民法院")))
    nearer, farther = found["precedents_closely_same"]
    assert nearer > farther > 0


def test_a_name_is_no_precedent_for_itself():
    gold = choices_of(("鑫泰科技公司", "鑫泰"), ("鑫泰科技公司", "鑫泰科技"), ("北京大学", "北大"))
    assert not any(values.any() for values in Precedents.of(gold).features(gold).values())
