import io
import json

from hypothesis import given
from hypothesis import strategies as st

from recolink.sources.json_values import read_items
from recolink.sources.lines import NOT_UTF8, TOO_LARGE, count_lines, read_lines, read_share
from recolink.sources.shares import Share


def stream(data):
    return io.BufferedReader(io.BytesIO(data))


def test_a_bad_line_costs_that_line():
    lines = read_lines(stream("\ufeff中\r\n".encode() + b"\xff\r" + b"a" * 99 + b"\nend"), 10)
    assert [(offset, problem or text) for offset, text, problem in lines] == [
        *((0, "中\r\n"), (8, NOT_UTF8), (10, TOO_LARGE), (110, "end"))
    ]


@given(st.lists(st.text("a中\x85\u2028", max_size=4)), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_the_shares_of_a_file_hold_each_line_once(texts, end, of):
    data = "".join(text + end for text in texts).encode()
    lines = [line for number in range(of) for line in read_share(stream(data), 99, Share(number, of), len(data))]
    assert [text for _, text, _ in lines] == [text + end for text in texts]
    assert [count_lines(stream(data), offset) for offset, *_ in lines] == list(range(len(texts)))


@given(st.lists(st.dictionaries(st.text(max_size=3), st.text('],"{中') | st.lists(st.integers()))), st.booleans())
def test_the_items_of_an_array_come_back(items, indented):
    data = json.dumps(items, indent=1 if indented else None).encode()
    assert [value for _, value in read_items(stream(data), "a.json", 1 << 20)] == items


def test_the_limit_is_of_an_item_and_not_of_the_array():
    data = json.dumps([{"a": 1}] * 50 + [{"a": "b" * 99}, {}]).encode()
    *values, reject = (value for _, value in read_items(stream(data), "a.json", 30))
    assert (values, reject[1:3]) == ([{"a": 1}] * 50, ("item 51", "item is damaged or too large"))
