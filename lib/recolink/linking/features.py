"""The names of all features, in the order of their columns, and the groups that a model may be trained without."""

from enum import IntEnum

from recolink.linking import (
    agreement,
    candidates,
    coherence,
    habits,
    marking,
    name_features,
    neighbours,
    rivals,
    similarity,
    spelling,
    title_match,
    traits,
    vectors,
)


def _names(columns: type[IntEnum], prefix: str = "") -> tuple[str, ...]:
    return tuple(prefix + column.name for column in columns)


def _leads(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name}_lead" for name in names)


WORD_LISTS = ("description", "context", "topic")
_WORDS = tuple(name for words in WORD_LISTS for name in _names(similarity.Column, f"{words}_"))
LINK_WORDS = ("context", "topic", "neighbours", "usage")
_TRAITS = (*_names(traits.Column), *(f"{words}_sameness" for words in LINK_WORDS))
_TITLE_MATCH = _names(title_match.Match) + _names(title_match.Usage)
_OVERLAPS = _names(coherence.Column, "in_") + _names(coherence.Column, "out_")

# A lead is a feature less the best value among the mention's other candidates.
LOCAL_LEADS = (
    "prior_as_written",
    "coreference",
    "extra_words_absent",
    "extra_words_near",
    "description_cosine",
    "context_cosine",
    "context_distinctive",
    "context_near_likelihood",
    "topic_cosine",
    "topic_distinctive",
    "all_neighbours",
    "all_usage",
    "log_links",
    "name_share",
)
GLOBAL_LEADS = (
    "in_weighted_ngd",
    "in_near_ngd",
    "in_likelihood",
    "in_near_likelihood",
    "in_best_page",
    "in_page_mass",
    *_names(vectors.Column),
    *habits.CHOICES,
)

LOCAL = (
    *_names(candidates.Column),
    *_names(spelling.Column),
    *_WORDS,
    *_names(neighbours.Column),
    *_names(name_features.Column),
    *("entity_prior", "log_links", "entity_type", "name_share", "pages_a_link", "prose_links"),
    *_leads(LOCAL_LEADS),
)
FIXED = (*LOCAL, *_names(vectors.Column), *habits.COLUMNS, *_TRAITS, *_names(marking.Column), *_TITLE_MATCH)
"""The same in every global round."""
GLOBAL = (*FIXED, *_OVERLAPS, *_names(agreement.Column), *_names(rivals.Column), *_leads(GLOBAL_LEADS))
CONFIDENCE = (*GLOBAL, "probability", "score", "margin")
DETECTION = (
    *_names(name_features.Column),
    *("enclosed_by", "occurrences", "entity_confidence"),
    *("log_links", "entity_type", "prior", "capitalised_share", "coreference", "is_title", "relative_distance"),
)

PAPER = (
    *("prior", "entity_prior", "description_adaptive", "edit_distance", "starts_with", "ends_with", "coreference"),
    *(f"{links}_{measure}_{over}" for links in ("in", "out") for measure in ("ngd", "pmi") for over in ("max", "mean")),
)
GROUPS = {
    "adaptive": tuple(name for name in _WORDS if "adaptive" in name or "distinctive" in name),
    "description": _names(similarity.Column, "description_"),
    "context": _names(similarity.Column, "context_"),
    "topic": _names(similarity.Column, "topic_"),
    "neighbours": _names(neighbours.Column),
    "title_words": tuple(
        name for name in _names(spelling.Column) if "words" in name or "word" in name or "qual" in name
    ),
    "other_names": (
        "coreference",
        "chain_form",
        "enclosing_prior",
        "named_elsewhere",
        "has_unknown_longer_name",
        "surname_prior",
        "is_a_surname_here",
    ),
    "overlaps": tuple(name for name in _OVERLAPS if name not in PAPER),
    "agreement": _names(agreement.Column),
    "vectors": _names(vectors.Column),
    "habits": habits.COLUMNS,
    "traits": _TRAITS,
    "marking": _names(marking.Column),
    "title_match": _TITLE_MATCH,
    "rivals": ("rival_context", "rival_topic"),
}


def select(available: tuple[str, ...], paper: bool, without: list[str]) -> list[str]:
    left_out = {name for group in without for name in GROUPS[group]}
    return [name for name in available if name.removesuffix("_lead") not in left_out and (not paper or name in PAPER)]
