from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from recolink.errors import RecolinkError
from recolink.sources.html_limits import check_html
from recolink.sources.web_text import main_text


def repeated(piece, times=5000):
    return "".join(piece.replace("#", str(number)) for number in range(times))


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (repeated("<span>") + repeated("</b>"), "nested over 4,096 deep"),
        (repeated("<span><div></span>"), "nested"),
        (repeated("</<p><b>"), "nested"),
        (repeated("<UL><LI>"), "nested"),
        (repeated("<form><div></form>"), "nested"),
        (repeated("<td><div/>"), "nested"),
        (repeated("<optgroup><option><span>"), "nested"),
        (repeated("<p><font size=2>a</p>\n"), "nested"),
        (repeated("<p><font color=#>a"), "250,000 elements"),
        ("<br>" * 250_001, "250,000 elements"),
        ("<div>" * 500 + "<script>" + "a " * 600_000, "size times its depth"),
        ("<div>" * 500 + "a " * 600_000 + "<!-- -->", "size times its depth"),
        ("<select>" + "<OPTION>a" * 10_001, "10,000 options"),
        (f"<a {repeated('a# ', 50_000)}>", "attributes"),
        (repeated("<body a#=1>"), "attributes"),
    ],
    ids=range(15),
)
def test_a_page_that_would_take_quadratic_time_is_refused(page, cause):
    with pytest.raises(RecolinkError, match=cause):
        main_text(page)


@pytest.mark.parametrize(
    "page",
    [
        repeated("</div></p></b>"),
        "<table>" + repeated("<tr><td><font color=#><b>a<td><div>b"),
        "<ul>" + repeated("<li><span><a href=#>a"),
        "<dl>" + repeated("<dt>a<dd>b"),
        repeated("<p><font size=2>a"),
        repeated("<b><div>a</b></div><h2>b</h3><a><span>c</a>"),
        repeated("<select><option>a<option>b<option>c</select>"),
        "<svg>" + repeated('<path d="#"/><title/>'),
        repeated("<img alt='<div>'><!-- > <div> --><script>a<b; '<div>'</script> 1 < 2"),
    ],
    ids=range(9),
)
def test_a_long_untidy_page_is_read(page):
    assert "Java" in main_text(f"<p>Java</p>{page}", or_all=True)


PIECES = "<|</|>|/>|<!--|-->|=|\"|'| |a|中|\ud800|<p>|<b |<b>|</b>|<div>|</div>|<table>|<td>|<script>|</script|<svg>"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join), st.sampled_from([1, 5000]))
def test_what_passes_the_check_is_parsed_within_the_limits(piece, times):
    page = "<br>" * 2001 + piece * times
    with suppress(RecolinkError):
        check_html(page)
        node, depth = LexborHTMLParser(page).root, 0
        while (node := node.last_child) is not None:
            depth += 1
        assert depth < 4200
