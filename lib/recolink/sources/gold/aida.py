"""AIDA's TSV: a token a line, and after a mention's tokens B or I, the mention, its YAGO name and its address."""

import re
from collections.abc import Iterator
from typing import Literal

from recolink.records import Reject
from recolink.sources.aliases import unescape_yago
from recolink.sources.cells import is_empty, unquoted
from recolink.sources.gold.annotations import AnnotatedDocument, Annotation, annotate, title_of

Part = Literal["train", "testa", "testb"]

DOCUMENT_START = re.compile(r'^"?-DOCSTART-([^\t\n]*).*\n?', re.MULTILINE | re.IGNORECASE)
_TEST_PART = re.compile(r"\d+test([ab])\b")


def part_of(document_id: str) -> Part:
    found = _TEST_PART.match(document_id)
    return "train" if not found else "testa" if found[1] == "a" else "testb"


def read_aida(file: str, content: str) -> Iterator[AnnotatedDocument | Reject]:
    """Tokens are joined by spaces, and sentences by line breaks."""
    above, *pieces = DOCUMENT_START.split(re.sub(r"\r\n?", "\n", content))
    if not is_empty([above]):
        yield Reject(file, "line 1", "above the first -DOCSTART-", above.strip()[:200])
    line = above.count("\n") + 1
    for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
        yield from _document(file, line, heading.strip(' "()') or f"line {line}", body)
        line += body.count("\n") + 1


def _document(file: str, first_line: int, document_id: str, body: str) -> Iterator[AnnotatedDocument | Reject]:
    pieces: list[str] = []
    annotations: list[Annotation] = []
    length, gap = 0, ""
    for number, line in enumerate(body.split("\n"), first_line + 1):
        cells = [unquoted(cell.strip()) for cell in line.split("\t")]
        token, tag, _, name, address, *_ = cells + [""] * 5
        if not token or is_empty(cells):
            gap = gap and "\n"
            continue
        pieces += [gap, token]
        last_end, start = length, length + len(gap)
        length, gap, tag = start + len(token), " ", tag.upper()
        if tag == "I" and annotations and annotations[-1].end == last_end:
            annotations[-1] = annotations[-1]._replace(end=length)
        elif tag == "B" and name:
            title = address if "/wiki/" in address else unescape_yago(name).replace("_", " ")
            annotations.append(Annotation(start, length, title_of(title)))
        elif tag not in ("", "O"):
            reason = {"B": "mention has no entity column", "I": "I without a B before it"}.get(tag, "tag is not B or I")
            yield Reject(file, f"line {number}", reason, line[:200])
    yield from annotate(AnnotatedDocument(document_id, "".join(pieces), [], []), annotations, file, document_id)
