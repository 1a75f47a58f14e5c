"""JSON Lines: `{"id", "text", "mentions": [{"start", "end", "entity"}]}`, or ELEVANT's form with `labels`."""

import io
import re
from collections.abc import Iterator
from typing import Any

from recolink.records import Reject, Span
from recolink.sources.gold.annotations import AnnotatedDocument, Annotation, annotate, title_of
from recolink.sources.json_values import MAX_RECORD_BYTES, is_by_line, parse_line, read_items
from recolink.sources.lines import read_lines

_QID = re.compile(r"Q\d+")
_NOT_ENTITIES = ("DATETIME", "QUANTITY")


class _UnusableError(Exception):
    """Its message is the reason."""


def read_json(file: str, content: bytes) -> Iterator[AnnotatedDocument | Reject]:
    for position, value in _values(file, content):
        if isinstance(value, Reject):
            yield value
            continue
        try:
            yield from _document(file, position, _fields(value))
        except _UnusableError as error:
            yield Reject(file, position, str(error))


def _values(file: str, content: bytes) -> Iterator[tuple[str, Any]]:
    """A value on each line, or one array or object for the whole file."""
    stream = io.BufferedReader(io.BytesIO(content), 1 << 16)
    if not is_by_line(stream):
        yield from read_items(stream, file, MAX_RECORD_BYTES)
        return
    for number, line in enumerate(read_lines(stream, MAX_RECORD_BYTES), 1):
        if line[1].strip():
            yield f"line {number}", parse_line(line, file, f"line {number}")


def _document(file: str, position: str, fields: dict[str, Any]) -> Iterator[AnnotatedDocument | Reject]:
    text, marks = fields.get("text"), fields.get("mentions", fields.get("labels"))
    if not isinstance(text, str):
        raise _UnusableError("no text")
    if not isinstance(marks, list):
        raise _UnusableError("no list of mentions")
    document = AnnotatedDocument(position if fields.get("id") is None else str(fields["id"]), text, [], [])
    if fields.get("evaluation_span") is not None:
        document.judged = _span(fields["evaluation_span"])
    annotations = []
    for mark in marks:
        try:
            mark = _fields(mark)
            annotation = _label(mark) if "entity_id" in mark else _mention(mark)
        except _UnusableError as error:
            yield Reject(file, position, str(error), str(mark)[:200])
            continue
        if _is_optional(mark):
            document.optional.append(annotation[:2])
        else:
            annotations.append(annotation)
    yield from annotate(document, annotations, file, position)


def _mention(mark: dict[str, Any]) -> Annotation:
    if "entity" not in mark and "qid" not in mark:
        raise _UnusableError("mention has no entity field")
    entity, mention, qid, kind = (_string(mark, name) for name in ("entity", "mention", "qid", "kind"))
    return Annotation(*_span([mark.get("start"), mark.get("end")]), title_of(entity), mention, qid, kind)


def _label(mark: dict[str, Any]) -> Annotation:
    """ELEVANT gives a QID and its Wikidata label, which is often the title too."""
    qid = _string(mark, "entity_id") or ""
    if not _QID.fullmatch(qid):
        return Annotation(*_span(mark.get("span")), None)
    name = _string(mark, "name")
    return Annotation(*_span(mark.get("span")), None if name == "Unknown" else title_of(name), qid=qid)


def _is_optional(mark: dict[str, Any]) -> bool:
    """As are the parts of a longer mention, descriptions, pronouns, dates and amounts."""
    flagged = any(mark.get(flag) for flag in ("optional", "desc", "coref"))
    return flagged or mark.get("parent") is not None or mark.get("entity_id") in _NOT_ENTITIES


def _fields(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _UnusableError("not a JSON object")
    return {name.strip().lower(): inner for name, inner in value.items()}


def _string(mark: dict[str, Any], name: str) -> str | None:
    value = mark.get(name)
    if isinstance(value, list | dict | bool):
        raise _UnusableError(f"{name} is not a string")
    return None if value in (None, "") else str(value).encode(errors="replace").decode()


def _span(pair: Any) -> Span:
    try:
        start, end = (float(str(offset)) for offset in pair)
        if start.is_integer() and end.is_integer():
            return int(start), int(end)
    except (TypeError, ValueError):
        pass
    raise _UnusableError("offsets are not whole numbers")
