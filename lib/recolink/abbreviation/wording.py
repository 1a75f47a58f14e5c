"""Features of an abbreviation that need no training: its size, the words that it keeps, and how it reads."""

from functools import cache

import numpy as np

from recolink.abbreviation.choices import CUT, DROPPED, WHOLE, Choices, Fates
from recolink.abbreviation.keys import count_bits, highest_bit, kept_keys, low_bits
from recolink.abbreviation.lexicon import SUFFIXES, key_of, lexicon
from recolink.abbreviation.names import spread
from recolink.compiled import Array, kernel

_LONGEST_WORD = 4
_WORD_COST = 18.0


def wording_features(choices: Choices) -> dict[str, Array]:
    mask, length = choices.mask, choices.length
    return {
        "length": length,
        "kept": choices.kept,
        "dropped": length - choices.kept,
        "kept_share": choices.kept / length,
        "runs": count_bits(mask & ~(mask << 1)),
        "dropped_before": highest_bit(mask & -mask),
        "dropped_after": length - 1 - highest_bit(mask),
        "type": _types().searchsorted(choices.names.entity_type)[choices.name],
        "as_a_word": lexicon().log_count[lexicon().words.numbers(choices.key)],
        **_of_units("words", choices.words),
        **_of_units("parts", choices.parts),
        **_of_reading(choices),
    }


@cache
def _types() -> Array:
    return np.sort([key_of(kind) for kind in [*SUFFIXES, "other"]])


def _of_units(kind: str, fates: Fates) -> dict[str, Array]:
    entry, state = fates.units.entry[fates.unit], fates.state
    log_count, idf = lexicon().log_count[entry], lexicon().idf[entry]
    features = {
        "cut": fates.total(state == CUT),
        "whole": fates.total(state == WHOLE),
        "dropped": fates.total(state == DROPPED),
        "first": state[fates.first],
        "last": state[fates.last],
    }
    for fate, rows in (("kept", state != DROPPED), ("dropped", state == DROPPED)):
        features[f"rarest_{fate}"] = np.minimum.reduceat(np.where(rows, log_count, 20), fates.first)
        features[f"idf_{fate}"] = fates.total(idf * rows)
    return {f"{kind}_{name}": values for name, values in features.items()}


def _of_reading(choices: Choices) -> dict[str, Array]:
    """The dictionary words in the abbreviation, above all those that the cuts have made, as 高中 of 高级中学."""
    at = choices.characters.unit[choices.characters.pattern > 0]
    folded, kinds = choices.names.folded[at], choices.names.kinds[at]
    row, index = spread(choices.kept)
    left, first, here = choices.kept[row] - index, choices.kept.cumsum() - choices.kept, np.arange(len(at))
    features, log_counts = {}, np.empty((_LONGEST_WORD, len(at)), np.float32)
    for size in range(1, _LONGEST_WORD + 1):
        keys = kept_keys(folded, kinds, here, low_bits(size * (left >= size)))
        found = log_counts[size - 1] = lexicon().log_count[lexicon().words.numbers(keys)]
        if size < _LONGEST_WORD:
            features[f"last_word_{size}"] = found[first + np.maximum(choices.kept - size, 0)]
        if 1 < size < _LONGEST_WORD:
            spans_a_cut = at.take(here + size - 1, mode="clip") - at >= size
            features[f"made_word_{size}"] = np.maximum.reduceat(found * spans_a_cut, first)
    fluency = _best_readings(log_counts, left)[first]
    return features | {"fluency": fluency, "fluency_a_character": fluency / choices.kept}


@kernel
def _best_readings(log_counts: Array, left: Array) -> Array:
    """From each character to the end of its abbreviation, the log probability of the likeliest words."""
    best = np.full(len(left), -np.inf)
    for i in range(len(left) - 1, -1, -1):
        for size in range(1, min(_LONGEST_WORD, left[i]) + 1):
            if size == 1 or log_counts[size - 1, i] > 0:
                rest = best[i + size] if size < left[i] else 0.0
                best[i] = max(best[i], log_counts[size - 1, i] - _WORD_COST + rest)
    return best
