"""Telling the form of a Baike file from its first bytes."""

import re
from typing import Literal

from recolink.sources.archives import Member
from recolink.sources.delimited import Column, Layout, find_header
from recolink.sources.lines import head_of

HEADER = ("实体", "属性", "值")

Form = Literal["warc", "html", "json", "json lines", "unknown"] | Layout
"""Triples have the layout of their cells."""

_HEAD_BYTES = 1 << 14


def form_of(member: Member) -> Form:
    head, name = head_of(member.stream), member.name.lower()
    if head.startswith(b"WARC/") or name.endswith(".warc"):
        return "warc"
    if name.endswith((".html", ".htm")) or re.match(rb"(?i)<(!doctype html|html|!--|head)", head):
        return "html"
    if re.match(rb'(\[\s*)?\{\s*"', head) or name.endswith(".jsonl"):
        # JSON Lines, or an array with a record on each line, as Scrapy writes it.
        return "json" if re.match(rb"\[[ \t]*\{|(\[\s*)?\{[ \t]*[\r\n]", head) else "json lines"
    lines = [line.decode(errors="replace") for line in head[:_HEAD_BYTES].splitlines() if line.strip()]
    # Commas stand in any text, so CSV is known by its header.
    if layout := find_header(lines[:10], [Column(heading) for heading in HEADER]):
        return layout
    for separator in ("\t", "$$"):
        if lines and 2 * sum(line.count(separator) >= 2 for line in lines) >= len(lines):
            return Layout(separator, 0, (0, 1, 2), 3)
    return "unknown"
