from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_pairs import RULED, WITHOUT
from recolink.abbreviation.abbreviator import Abbreviator
from recolink.abbreviation.aliases import are_fit
from recolink.abbreviation.experience import Experience
from recolink.abbreviation.keys import KeyTable
from recolink.abbreviation.model import FILE, Evidence, Model
from recolink.abbreviation.pairs import alignment, example, letters, spell
from recolink.abbreviation.proposer import Proposer, gold_choices
from recolink.abbreviation.usage import Usage, phrase_keys
from recolink.errors import RecolinkError
from recolink.evaluation.abbreviations import deletion_scores, score_pairs
from recolink.release.forest import Forest
from recolink.sources.pairs import Pair
from recolink.storage import Location


@pytest.fixture(scope="module")
def abbreviator():
    """Without trees, which need Spark."""
    gold = gold_choices([example(*pair) for pair in [*RULED, *WITHOUT]])
    parts = Proposer.train(gold), Evidence.of(gold, Usage.of())
    features, _ = parts[1].features(parts[0].propose(gold.names))
    return Abbreviator(Model(*parts, Forest.from_xgboost(None), np.array(features)))


@pytest.mark.parametrize(
    ("name", "short"),
    [("北京大学", "北大"), ("臺灣師範大學", "臺師大"), ("杭州（澜沐）科技有限公司", "澜沐科技")],
)
def test_new_names_follow_the_rules_in_their_own_characters(abbreviator, name, short):
    assert abbreviator.abbreviate(name)[0].text == short


@pytest.mark.parametrize("name", ["", "北京", "Peking University", "大" * 49, "大" * 100_000, "澜沐瀑布"], ids=len)
def test_no_answer_for_a_name_without_an_abbreviation(abbreviator, name):
    assert abbreviator.abbreviate(name) == []


@given(st.lists(st.text("北京大學科技公司ＡＢ1 \n（😀\u0301𠀀", max_size=60), max_size=4))
def test_answers_are_distinct_subsequences_whatever_the_batch(abbreviator, names):
    for name, found in zip(names, abbreviator.abbreviate_batch(names, 20), strict=True):
        chances = [one.probability for one in found]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) <= 1.0001
        assert len({one.text for one in found}) == len(found)
        assert all(1 < len(one.text) < len(letters(name)) and alignment(letters(name), one.text) for one in found)
        assert chances == pytest.approx([one.probability for one in abbreviator.abbreviate(name, 20)], abs=1e-3)


def test_a_latin_word_is_kept_or_dropped_whole(abbreviator):
    found = abbreviator.abbreviate("惠州TCL科技有限公司", 12)
    assert {"".join(filter(str.isascii, one.text)) for one in found} <= {"TCL", ""}
    assert found


def test_aliases_are_no_ordinary_words(abbreviator):
    every = {one.text for one in abbreviator.abbreviate("北京大学", 12)}
    fit, personal = abbreviator.aliases(["北京大学", "王小明"], 1e-30)
    assert {"北大", "大学", "北京"} <= every
    assert {"北大", "大学", "北京"} & {one.text for one in fit} == {"北大"}
    assert personal == []


def test_a_phrase_of_plain_words_must_be_likely_and_a_number_is_never_an_alias():
    phrases = ["2018", "我们的", "越南", "基础研究", "鑫泰科技"]
    assert are_fit(phrases, np.full(5, 0.9), np.ones(5, bool)).tolist() == [False, False, False, True, True]
    assert are_fit(phrases, np.full(5, 0.02), np.ones(5, bool)).tolist() == [False, False, False, False, True]


def test_a_name_is_no_evidence_for_itself():
    gold = gold_choices([example("鑫泰科技公司", "鑫泰"), example("瑞驰科技公司", "瑞驰"), example("瑞驰集团", "瑞驰")])
    assert Experience.of(gold).features(gold)["abbreviates_others"].tolist() == [0, 1, 1]


def test_usage_counts_texts():
    usage = Usage.of(*np.unique(phrase_keys(["北大和北大", "在北大", "北，大", ""]), return_counts=True))
    assert usage.features(gold_choices([example("北京大学", "北大")]))["in_corpus"] == [2]


def test_a_saved_model_answers_alike_and_a_damaged_one_is_refused(abbreviator, tmp_path):
    abbreviator.model.save(Location.of(tmp_path))
    assert Abbreviator.open(tmp_path).abbreviate("北京大学") == abbreviator.abbreviate("北京大学")
    whole = (tmp_path / FILE).read_bytes()
    for damaged in (whole[:-100], whole[:9000] + b"\xff" * 8 + whole[9008:], b""):
        (tmp_path / FILE).write_bytes(damaged)
        with pytest.raises(RecolinkError, match="damaged"):
            Abbreviator.open(tmp_path)


def test_scores(abbreviator):
    scores = score_pairs(abbreviator, [Pair("北京大学", "北大"), Pair("杭州大学", "州学"), Pair("澜沐瀑布", None)])
    assert (scores["hit@1"], scores["answered"]) == (66.7, 66.7)
    expected = {"precision": 100.0, "recall": 50.0, "F": 66.7}
    assert deletion_scores(np.array([0b0111]), np.array([0b0101]), np.array([4])) == expected


@given(st.text("甲乙丙", max_size=8), st.text("甲乙丙", min_size=1, max_size=4))
def test_alignment_has_the_fewest_runs(name, short):
    def runs(mask):
        return (mask & ~(mask << 1)).bit_count()

    masks = [sum(1 << i for i in places) for places in combinations(range(len(name)), len(short))]
    fitting = [mask for mask in masks if spell(name, mask) == short]
    found = alignment(name, short)
    assert (found in fitting and runs(found) == min(map(runs, fitting))) if fitting else found is None


@given(st.lists(st.integers(1, 2**63 - 1), unique=True), st.lists(st.integers(-(2**63), 2**63 - 1)))
def test_a_key_table_equals_a_dict(listed, others):
    numbers = {key: number for number, key in enumerate(listed, 1)}
    found = KeyTable(np.array(listed, np.int64)).numbers(np.array(listed + others, np.int64))
    assert found.tolist() == [numbers.get(key, 0) for key in listed + others]
