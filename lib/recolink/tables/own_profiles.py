"""Making an own entity look like one that pages link to, so that rankers trained on those can weigh it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from recolink.compiled import Array
from recolink.linking.vocabulary import COMMON
from recolink.release.knowledge_base import COUNT_BITS, MOST_COUNT
from recolink.sources.own_entities import OwnEntity
from recolink.tables.corpus import Corpus
from recolink.tables.word_lists import description_words, word_list_fields
from recolink.text.entity_types import entity_type
from recolink.text.names import bare_title, core_tokens, word_roles
from recolink.text.tokens import tokenize

PROFILE = pa.schema(
    [
        ("id", pa.int32()),
        ("title", pa.string()),
        ("own_id", pa.string()),
        ("has_page", pa.bool_()),
        ("type", pa.string()),
        ("link_count", pa.int32()),
        *(
            field
            for name in ("in_links", "out_links")
            for field in ((name, pa.list_(pa.int32())), (f"{name}_size", pa.int32()))
        ),
        *(field for name in ("description", "context", "topic") for field in word_list_fields(name)),
    ]
)
BORROWED_LINKS = 1000
"""The in-links of a related entity that are looked at."""

_LINKS_WITHOUT_NAMESAKES = 30
_LEAST_LINKS = 4
_SHARE_WITH_CONTEXT = 1 / 3
_SHARE_WITHOUT = 0.05
_IN_LINKS = 40
_BORROWED_WORDS = 30
_BORROWED_WEIGHT = 0.25
_PAGE_COUNT = 8
_PAGE_WORDS = 600
_COUNT_A_LINK = 0.3
_WORDS_A_LINK = 14
_MOST_LINKS = 1000


def pseudo_links(namesake_links: float, has_context: bool) -> int:
    """Enough for a name to compete with its namesakes, and few enough that it takes the context to win."""
    if not namesake_links:
        return _LINKS_WITHOUT_NAMESAKES
    return round(max(_LEAST_LINKS, (_SHARE_WITH_CONTEXT if has_context else _SHARE_WITHOUT) * namesake_links))


def own_names(entities: Sequence[OwnEntity], corpus: Corpus) -> list[list[str]]:
    """Each entity's name and aliases, then its name without a qualifier, article or legal form."""
    bare = [bare_title(entity.name) for entity in entities]
    tokens, roles = tokenize(bare, corpus.language, corpus.alphabet()), word_roles(corpus.language)
    found = []
    for number, (entity, name) in enumerate(zip(entities, bare, strict=True)):
        first, end = tokens.text_tokens[number : number + 2]
        shorter = [name]
        if first < end and (core := core_tokens(tokens, roles, first, end)) != (first, end):
            origin = tokens.text_start[number]
            shorter.append(name[tokens.start[core[0]] - origin : tokens.end[core[1] - 1] - origin])
        found.append(list(dict.fromkeys([*entity.names, *shorter])))
    return found


def profiles(rows: list[dict[str, Any]], corpus: Corpus) -> pa.Table:
    """Each row has a description as `text`, and in `related` the titles, in-links and words of its related entities."""
    related = [sorted(row["related"] or (), key=lambda other: other["id"]) for row in rows]
    texts = [
        "\n".join([row["text"], *(other["title"] for other in near)]) for row, near in zip(rows, related, strict=True)
    ]
    tokens, rarity = tokenize(texts, corpus.language, corpus.alphabet()), corpus.words().rarity
    made = []
    for row, near, words in zip(rows, related, np.split(tokens.word, tokens.text_tokens[1:-1]), strict=True):
        weights = _word_weights(words, near, rarity, description_words(corpus))
        kind = entity_type(corpus.language, bare_title(row["title"]), None, [])
        made.append(
            row | {"type": kind, "has_page": False} | _word_lists(weights, row["link_count"]) | _link_sets(near)
        )
    return pa.Table.from_pylist(made, PROFILE)


def _word_weights(words: Array, related: list[dict[str, Any]], rarity: Array, most: int) -> dict[int, float]:
    """The description's words, and with less weight the most telling words of the related entities."""
    weights = Counter({word: times**0.5 for word, times in Counter(words[rarity[words] > COMMON].tolist()).items()})
    for other in related:
        entries = np.frombuffer(other["description"] or other["context"] or b"", np.int32)
        word, times = entries >> COUNT_BITS, entries & MOST_COUNT
        telling = times**0.7 * np.minimum(rarity[word].astype(np.int64) - COMMON, 60)
        weights.update(
            dict.fromkeys(word[np.argsort(-telling, kind="stable")[:_BORROWED_WORDS]].tolist(), _BORROWED_WEIGHT)
        )
    return dict(weights.most_common(most))


def _word_lists(weights: dict[int, float], link_count: int) -> dict[str, Any]:
    """The same words stand for its page, and for what is around the links to it."""
    words, weight = np.array(list(weights), np.int32), np.array(list(weights.values()))
    links = min(link_count, _MOST_LINKS)
    around = (_COUNT_A_LINK * links, _WORDS_A_LINK * links)
    lists: dict[str, Any] = {}
    for name, (count, size) in {"description": (_PAGE_COUNT, _PAGE_WORDS), "context": around, "topic": around}.items():
        counts = np.clip((count * weight).round(), 1, MOST_COUNT).astype(np.int32)
        lists |= {name: (words << COUNT_BITS | counts).tobytes(), f"{name}_size": size if weights else 0}
    return lists


def _link_sets(related: list[dict[str, Any]]) -> dict[str, Any]:
    """It links to the related entities. They link to it, and so do the pages that link to most of them."""
    out_links = [other["id"] for other in related]
    shared = Counter(sorted(page for other in related for page in other["in_links"] or ()))
    in_links = sorted({*out_links, *(page for page, _ in shared.most_common(_IN_LINKS))})
    return {
        "in_links": in_links,
        "in_links_size": len(in_links),
        "out_links": out_links,
        "out_links_size": len(out_links),
    }
