"""What the linker refuses."""

from collections.abc import Sequence
from operator import index

from recolink.errors import RecolinkError
from recolink.records import Span

MAX_CHARACTERS = 5_000_000
MAX_MENTIONS = 100_000


def check_document(text: str, spans: Sequence[Span] | None) -> None:
    if not isinstance(text, str):
        raise RecolinkError(f"a text must be a str, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise RecolinkError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if spans is None:
        return
    if len(spans) > MAX_MENTIONS:
        raise RecolinkError(f"the text has {len(spans):,} mentions; the limit is {MAX_MENTIONS:,}")
    for span in spans:
        try:
            start, end = map(index, span)
        except (TypeError, ValueError):
            raise RecolinkError(f"the span {span!r:.80} is not a pair of whole numbers, (start, end)") from None
        if not 0 <= start < end <= len(text):
            problem = "is empty or backwards" if end <= start else f"is outside its text of {len(text)} characters"
            raise RecolinkError(f"the span {start}-{end} {problem}")
