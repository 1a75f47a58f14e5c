"""How sure an answer is, and which of the matches in a raw text are names worth linking."""

import numpy as np

from recolink.compiled import Array, kernel
from recolink.linking import features
from recolink.linking.model import Scorer
from recolink.linking.name_features import Column
from recolink.linking.ranking import Ranking
from recolink.linking.reading import name_trust

_OF_THE_ANSWER = np.array([features.LOCAL.index(name) for name in features.DETECTION[len(Column) + 3 :]])


def sigmoid(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))


def entity_confidence(ranking: Ranking, scorer: Scorer) -> Array:
    """For each mention, the probability that its best candidate is right, if it is a name."""
    matrix, guess = ranking.confidence_features()
    confidence = np.zeros(len(ranking.top), np.float32)
    confidence[ranking.top >= 0] = sigmoid(guess + scorer.forest.predict(matrix))
    return confidence


def detection_features(ranking: Ranking, confidence: Array) -> tuple[Array, Array]:
    """For each found occurrence: its features, and a first guess at the log-odds that it is a name."""
    reading = ranking.reading
    mention = reading.mention_of_found
    top = ranking.top[mention]
    answer = np.zeros((len(top), len(_OF_THE_ANSWER)), np.float32)
    answer[top >= 0] = ranking.features[np.ix_(top[top >= 0], _OF_THE_ANSWER)]
    extra = np.stack([reading.enclosed_by, np.bincount(mention)[mention], confidence[mention]], axis=1)
    guess = name_trust(reading.found_features) * (1 - reading.enclosed_by)
    return np.concatenate([reading.found_features, extra, answer], axis=1, dtype=np.float32), np.log(
        guess / (1 - guess)
    )


def detect(ranking: Ranking, confidence: Array, scorer: Scorer, least: float) -> tuple[Array, Array]:
    """The found occurrences that are names with at least this probability and overlap no likelier one, and theirs."""
    matrix, guess = detection_features(ranking, confidence)
    probability, found = sigmoid(guess + scorer.forest.predict(matrix)), ranking.reading.found
    likely = np.flatnonzero(probability >= least)
    # Of two likely names, the longer says more.
    order = likely[np.argsort(-probability[likely] * (found.end - found.start)[likely] ** 0.5, kind="stable")]
    chosen = np.sort(_without_overlaps(order, found.first_token, found.end_token, len(ranking.reading.tokens.word)))
    return chosen, probability[chosen]


@kernel
def _without_overlaps(order: Array, first_token: Array, end_token: Array, tokens: int) -> Array:
    taken, chosen, count = np.zeros(tokens, np.bool_), np.empty(len(order), np.int64), 0
    for span in order:
        free = True
        for token in range(first_token[span], end_token[span]):
            free &= not taken[token]
        if free:
            taken[first_token[span] : end_token[span]] = True
            chosen[count] = span
            count += 1
    return chosen[:count]
