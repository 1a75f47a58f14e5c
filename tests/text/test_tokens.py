import pytest
from hypothesis import given
from hypothesis import strategies as st

from recolink.text.alphabet import fold
from recolink.text.language import CHINESE, ENGLISH
from recolink.text.tokens import SENTENCE_START, name_keys, tokenize


def words(text, language=ENGLISH):
    tokens = tokenize([text], language)
    return [text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True)]


@pytest.mark.parametrize(
    "spellings",
    [
        ("São Paulo", "SAO PAULO", "Sa\u0303o  Paulo"),
        ("U.S.", "US"),
        ("Wal-Mart", "Walmart"),
        ("İstanbul", "Istanbul"),
        ("Łódź", "Lodz"),
        ("北京大學", "北京大学"),
        ("ＩＢＭ公司", "IBM公司"),
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(name_keys(spellings))) == 1


def test_different_names_have_different_keys():
    names = ["C", "C++", "C#", "AT&T", "ATT", "US$", "US", "ab", "ba", "北京", "京北"]
    assert len(set(name_keys(names))) == len(names)


def test_chinese_words_are_the_same_in_both_scripts():
    assert words("他在北京大學讀書。", CHINESE) == ["他", "在", "北京大學", "讀書"]
    assert list(tokenize(["北京大學讀書"], CHINESE).word) == list(tokenize(["北京大学读书"], CHINESE).word)


def test_an_initial_does_not_end_a_sentence():
    shape = tokenize(["Mr. J. Smith left. Then rain."], ENGLISH).shape
    assert [bool(flags & SENTENCE_START) for flags in shape] == [True, False, False, False, True, False]


@given(st.lists(st.text(st.characters(codec=None))), st.sampled_from([ENGLISH, CHINESE]))
def test_tokens_stay_in_order_and_inside_their_texts(texts, language):
    tokens = tokenize(texts, language)
    assert all(tokens.start < tokens.end)
    assert all(tokens.end[:-1] <= tokens.start[1:])
    for number, text in enumerate(texts):
        own = slice(*tokens.text_tokens[number : number + 2])
        assert all(tokens.start[own] >= tokens.text_start[number])
        assert all(tokens.end[own] <= tokens.text_start[number] + len(text))
        assert list(tokens.word[own]) == list(tokenize([text], language).word)
        assert len(fold(text)) == len(text)


@pytest.mark.parametrize("before", ['He said "no"', "(1987)", "Mr", "anti-"])
def test_the_end_of_a_text_leaves_no_mark_on_the_next(before):
    assert tokenize([before, "Mercury"], ENGLISH).shape[-1] == tokenize(["Mercury"], ENGLISH).shape[0]
