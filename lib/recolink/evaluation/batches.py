"""Gold documents in batches of the size at which the linker is fastest."""

from collections.abc import Iterator, Sequence

from recolink.linking.linker import Linker
from recolink.records import BATCH_CHARACTERS, GoldDocument, Link, Span


def batches(documents: Sequence[GoldDocument]) -> Iterator[Sequence[GoldDocument]]:
    first = size = 0
    for end, document in enumerate(documents, 1):
        size += len(document.text) + 1
        if size >= BATCH_CHARACTERS or end == len(documents):
            yield documents[first:end]
            first, size = end, 0


def link_all(
    linker: Linker, documents: Sequence[GoldDocument], given_spans: bool, min_confidence: float | None
) -> Iterator[dict[Span, Link]]:
    """For each document, its links that have an entity."""
    for batch in batches(documents):
        spans = [document.mentions for document in batch] if given_spans else None
        table = linker.link_batch([document.text for document in batch], spans, min_confidence)
        links: list[dict[Span, Link]] = [{} for _ in batch]
        for number, *fields in zip(*(column.to_pylist() for column in table.columns), strict=True):
            if (link := Link(*fields)).entity:
                links[number][link.start, link.end] = link
        yield from links
