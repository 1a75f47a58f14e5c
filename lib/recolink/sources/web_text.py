"""The encoding, main text and language of a web page."""

import re
from functools import cache

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from resiliparse.parse.lang import detect_fast, supported_langs
from w3lib.encoding import html_to_unicode

from recolink.sources.html_limits import check_html

MAX_PAGE_BYTES = 16 << 20
"""Common Crawl cuts pages off at 5 MiB."""

_SAMPLE = 2000
_HAN = re.compile("[\u3400-\u9fff]")
_OTHER_WORDS = re.compile("[\u3040-\u30ff\uac00-\ud7af]|[^\\W\\d_\u3400-\u9fff\u3040-\u30ff\uac00-\ud7af]+")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30fa\uac00-\ud7af]")


def decode(body: bytes, content_type: str | None = None) -> str:
    """A page's bytes as a browser reads them."""
    return html_to_unicode(content_type, body)[1]


def main_text(html: str, or_all: bool = False) -> str:
    """The page without menus, comments and bylines. With `or_all`, all of it where that leaves nothing."""
    check_html(html)
    tree = HTMLTree.parse(html)
    if tree.body is None:
        return ""
    text = extract_plain_text(
        tree, main_content=True, list_bullets=False, alt_texts=False, comments=False, post_meta=False
    )
    return extract_plain_text(tree, list_bullets=False, alt_texts=False) if or_all and not text.strip() else text


def is_in_language(text: str, code: str) -> bool:
    """A language that cannot be detected takes every text."""
    step = max(1, len(text) // (_SAMPLE // 4) // 4) * (_SAMPLE // 4)
    sample = " ".join(text[start : start + _SAMPLE // 4] for start in range(0, len(text), step))
    # The script tells Chinese better than Resiliparse's profiles do, which take short pages for Korean.
    han = len(_HAN.findall(sample))
    chinese = han > 0 and han > 10 * len(_KANA_OR_HANGUL.findall(sample)) and han > len(_OTHER_WORDS.findall(sample))
    if chinese or code == "zh":
        return chinese and code == "zh"
    if code not in _detectable():
        return True
    # Ranks are distances, and a short text is about as far from several languages.
    best, own = (detect_fast(sample, cutoff=1 << 20, langs=among)[1] for among in (None, [code]))
    return own <= 1.05 * best


@cache
def _detectable() -> frozenset[str]:
    return frozenset(supported_langs())
