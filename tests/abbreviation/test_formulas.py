from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_pairs import RULED
from recolink.abbreviation.formulas import formula_groups, parse
from recolink.abbreviation.grounding import ground
from recolink.abbreviation.names import Names
from recolink.abbreviation.network import Network
from recolink.abbreviation.pairs import example
from recolink.abbreviation.proposer import gold_choices
from recolink.errors import RecolinkError

NAME = "南京第三电子有限公司"  # 南京 第三 电子 有限公司


def keys_of(formula, *names):
    return ground([formula], Names(names))[0].tolist()


@pytest.mark.parametrize(
    ("body", "characters"),
    [
        ("isNumber(i)", "三"),
        ("cwMap(i,j) ∧ isCity(j)", "南京"),
        ("isCity(j-1)", "第三"),
        ("¬isCity(j) ∧ ¬lastWord(j)", "第三电子"),
        ("sufCorp(j+1)", "电子"),
        ("(sufSchool(j) ∨ sufCorp(j) ∨ sufGov(j) ∨ sufOrg(j))", "有限公司"),
        ("(j=0) & entityType(corporation)", "南京"),
        ("entityType(school)", ""),
        ("word(j+2,w+)", "南京第三"),
        ("word(j,电子) & !cwPosition(i,1)", "子"),
        ("lenChar(10) ∧ lenWord(4) ∧ cwPosition(i,3)", "公"),
    ],
)
def test_a_formula_holds_where_its_atoms_do(body, characters):
    keys = keys_of(f"{body} => drop(i)", NAME)
    assert "".join(character for character, key in zip(NAME, keys, strict=True) if key) == characters


def test_only_a_plus_gives_each_value_its_own_weight():
    assert len(set(keys_of("word(j,w) ⇒ drop(i)", NAME))) == 1
    assert len(set(keys_of("word(j,w+) ⇒ drop(i)", NAME))) == 4


def test_no_formula_looks_into_the_next_name():
    for formula in (formula for group in formula_groups().values() for formula in group):
        assert keys_of(formula, "北京大学", NAME, "中国银行")[4:-4] == keys_of(formula, NAME)


def test_the_global_formulas_tie_the_characters_of_a_word():
    for formula in formula_groups()["global"]:
        assert [bool(key) for key in keys_of(formula, "南京电子")] == [True, False, True, False]


def test_table_3_is_complete():
    assert [len(formula_groups()[group]) for group in ("lexical", "position", "suffix")] == [12, 10, 15]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("wurd(j,w+) => drop(i)", "nearest predicate is word"),
        ("word(i,w+) => drop(i)", r"should look like word\(j,x\+\)"),
        ("word(j,w+)", "ends in"),
        ("(word(j,w+) | isCity(j)) => drop(i)", "alternatives"),
    ],
)
def test_a_wrong_formula_is_explained(formula, cause):
    with pytest.raises(RecolinkError, match=cause):
        parse(formula)


@given(st.lists(st.sampled_from([*"()∧∨¬,+ij0", "word(j", "lenChar(", "isCity(j-9)", "w+)", "cwMap(i,j)", "drop(i)"])))
def test_any_formula_is_grounded_or_refused(pieces):
    with suppress(RecolinkError):
        assert len(keys_of("".join(pieces) + "⇒drop(i)", NAME)) == len(NAME)


def test_an_added_formula_teaches_what_the_others_cannot():
    gold = gold_choices([example(*pair) for pair in RULED[:20]])
    test = gold_choices([example("北京大学", "北大")])
    blind = ["lenChar(n+) => drop(i)"]
    assert Network.train(blind, gold).most_likely(test.names).mask != test.mask
    assert Network.train([*blind, "cwPosition(i,p+) => drop(i)"], gold).most_likely(test.names).mask == test.mask
