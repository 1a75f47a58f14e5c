"""Triples of subject, attribute and value: CN-DBpedia's, OwnThink's, and infoboxes with `$$` between."""

import re
from collections.abc import Iterable

from recolink.sources.baike.entries import Entry, clean, mark_link

MAX_TRIPLES = 10_000
"""Of one subject."""

_TEXT = ("baiducard", "desc", "描述", "摘要")
_TAGS = ("baidutag", "category_zh", "标签")
_SENSE, _OTHER_SENSE, _POPULARITY = "义项描述", "歧义关系", "歧义权重"
_SUBJECT = re.compile(r"([^\[]+)\[(.+)\]|([^（]+)（(.+)）")
_LINK = re.compile(r"<a(?: [^<>]*)?>([^<>]*)</a>", re.IGNORECASE)


def entry_of_subject(subject: str, triples: Iterable[tuple[str, str]]) -> Entry | None:
    """None for a name that only points at its senses."""
    split = _SUBJECT.fullmatch(subject)
    name, sense = filter(None, split.groups()) if split else (subject, "")
    pairs = [pair for pair in triples if pair[0] != _OTHER_SENSE]
    return entry_of_pairs(name, sense, 0, pairs) if pairs else None


def entry_of_pairs(name: str, sense: str, lemma_id: int, pairs: list[tuple[str, str]]) -> Entry:
    entry = Entry.named(name, sense or dict(pairs).get(_SENSE, ""), lemma_id)
    paragraphs = []
    for attribute, value in dict.fromkeys(pairs):
        marked = _LINK.sub(lambda link: mark_link(clean(link[1]), 0, link[1]), value).replace("|||", "\n")
        if (kind := attribute.lower()) in _TEXT:
            paragraphs.append(marked)
        elif kind in _TAGS:
            entry.add_tags(_LINK.sub(r"\1", value).split("、"))
        elif attribute == _POPULARITY:
            entry.popularity = int(value) if value.isdecimal() and len(value) < 15 else 0
        elif attribute != _SENSE:
            entry.add_fact(attribute, marked)
    # An infobox alone still has to describe its subject, and to mention others.
    entry.set_text(paragraphs or [entry.name, *(f"{name}：{value}" for name, value in entry.facts)])
    return entry
