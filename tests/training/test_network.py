import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recolink.errors import RecolinkError
from recolink.linking.model import Scorer
from recolink.release.forest import Forest
from recolink.release.network import Network, bend, squash
from recolink.spark.boosting import training_rows
from recolink.storage import Location
from recolink.training.network import _DOUBT, Contests, _side_by_side, _slopes, fit_network, narrowed

NAMES = ["a", "b", "noise", "constant", "huge"]


def contests(seed, mentions):
    """Of three candidates, the right one has the largest product of the first two features."""
    matrix = (np.random.default_rng(seed).normal(size=(3 * mentions, 5)) * [1, 1e-4, 1, 0, 1e9]).astype(np.float32)
    worth = (matrix[:, 0] * matrix[:, 1]).reshape(-1, 3)
    return matrix, (worth == worth.max(axis=1, keepdims=True)).ravel()


def in_threes(matrix):
    return matrix, np.arange(0, len(matrix) + 1, 3), np.zeros(len(matrix), np.float32)


def fitted(matrix, right):
    rows = narrowed(training_rows(matrix, right, np.zeros(len(right)), np.arange(len(right)) // 3))
    return fit_network(Contests.of([rows[:30], rows[30:]]))


def accuracy(network, matrix, right):
    chosen = network.predict(*in_threes(matrix)).reshape(-1, 3).argmax(axis=1)
    return right.reshape(-1, 3)[np.arange(len(chosen)), chosen].mean()


@pytest.fixture(scope="module")
def network():
    return fitted(*contests(0, 8000))


def test_it_learns_what_no_single_feature_shows(network):
    assert accuracy(network, *contests(1, 1000)) > 0.85


def test_it_learns_what_only_the_rivals_show():
    """The odd one out is right. Without its rivals, a row is as likely right as any other."""

    def odd_ones(seed):
        chance = np.random.default_rng(seed)
        right = (chance.integers(3, size=(8000, 1)) == np.arange(3)).ravel()
        return (right ^ (chance.random(8000) < 0.5).repeat(3)).astype(np.float32)[:, None], right

    assert accuracy(fitted(*odd_ones(0)), *odd_ones(1)) == 1


def test_its_scores_are_true_to_the_odds():
    """The row with the feature is right three times in four."""
    matrix = np.tile(np.float32([[1], [0], [0]]), (8000, 1))
    right = (np.tile([0, 0, 0, 0, 0, 0, 1, 2], 1000)[:, None] == np.arange(3)).ravel()
    odds = np.exp(fitted(matrix, right).predict(*in_threes(matrix[:3])))
    assert odds[0] / odds.sum() == pytest.approx(0.75, abs=0.02)


def test_the_slopes_are_those_of_the_loss():
    chance, bounds = np.random.default_rng(0), np.array([0, 2, 5, 9])
    inputs, guess = (chance.normal(size=shape).astype(np.float32) for shape in ((9, 3), 9))
    weights = [chance.normal(0, 0.5, shape).astype(np.float32) for shape in ((4, 5), (6, 8), 4)]
    right = np.isin(np.arange(9), [1, 2, 8]).astype(np.float32)

    def loss():
        odds = np.exp((guess + by_matrices(inputs, *weights, bounds, guess)) / (1 - _DOUBT))
        return (1 - (odds[right > 0] / np.add.reduceat(odds, bounds[:-1])) ** _DOUBT).mean() / _DOUBT

    for values, slope in zip(weights, _slopes(weights, inputs, guess, right, bounds), strict=True):
        for place in np.ndindex(values.shape):
            before = loss()
            values[place] += 1e-3
            assert (loss() - before) / 1e-3 == pytest.approx(slope[place], abs=5e-3)
            values[place] -= 1e-3


def test_members_side_by_side_give_the_mean_of_their_scores():
    chance, bounds = np.random.default_rng(0), np.array([0, 2, 5])
    inputs, guess = chance.normal(size=(5, 3)), chance.normal(size=5)
    members = [[chance.normal(size=shape) for shape in ((4, 5), (6, 8), 4)] for _ in range(3)]
    mean = np.mean([by_matrices(inputs, *layers, bounds, guess) for layers in members], axis=0)
    assert by_matrices(inputs, *_side_by_side(members), bounds, guess) == pytest.approx(mean, abs=1e-4)


def by_matrices(inputs, first, second, last, bounds, guess):
    mention = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    heed = ((mention[:, None] == mention) - np.eye(len(mention))) * np.exp(0.7 * guess)
    own, said = np.hsplit(hard_swish(inputs @ first[:-1] + first[-1]) @ second[:-1] + second[-1], 2)
    return hard_swish(own + heed @ said / np.maximum(heed.sum(axis=1, keepdims=True), 1e-30)) @ last


def hard_swish(sums):
    return sums * np.clip(sums / 6 + 0.5, 0, 1)


def test_the_kernels_equal_matrix_products_in_any_batch(network):
    (matrix, _), bounds = contests(2, 5), np.array([0, 1, 1, 7, 9, 15])
    guess = np.linspace(-4, 3, 15, dtype=np.float32)
    scores = network.predict(matrix, bounds, guess)
    expected = by_matrices(squash(matrix, network.sharpness), *network[2:5], bounds, guess)
    assert scores == pytest.approx(expected, abs=1e-4)
    assert scores[7:9].tolist() == network.predict(matrix[7:9], np.array([0, 2]), guess[7:9]).tolist()


def test_a_long_batch_scores_as_its_mentions_do_alone(network):
    matrix, _ = contests(4, 300)
    alone = [network.predict(*in_threes(rows)) for rows in np.split(matrix, 300)]
    assert network.predict(*in_threes(matrix)).tolist() == np.concatenate(alone).tolist()


@given(st.floats(-(2.0**60), 2.0**60, width=32))
def test_squashing_is_near_a_signed_logarithm(value):
    [[squashed]] = squash(np.array([[value]], np.float32), np.array([3], np.float32))
    assert squashed == pytest.approx(np.sign(value) * np.log2(1 + 3 * abs(value)), abs=0.09)


def test_a_saved_model_finds_its_features_by_name(network, tmp_path):
    folder, (matrix, _) = Location.of(tmp_path), contests(3, 5)
    Scorer(Forest.from_xgboost(None), network).save(folder, "ranker", NAMES)
    loaded = Scorer.load(folder, "ranker", NAMES[::-1])
    assert loaded.rank(*in_threes(matrix[:, ::-1])).tolist() == network.predict(*in_threes(matrix)).tolist()
    with pytest.raises(RecolinkError, match="huge"):
        Scorer.load(folder, "ranker", NAMES[:-1])


def test_a_network_saved_without_softness_has_a_sharp_corner(network, tmp_path):
    np.savez(tmp_path / "ranker.npz", *Forest.from_xgboost(None), *network[:-1])
    (Location.of(tmp_path) / "ranker.json").write_json(NAMES)
    softness = float(Scorer.load(Location.of(tmp_path), "ranker", NAMES).network.softness)
    assert bend(np.array([[-0.01, 0.01]], np.float32), softness).tolist() == [[0, pytest.approx(0.01)]]


def test_a_damaged_model_is_refused(tmp_path):
    Scorer(Forest.from_xgboost(None), Network.empty()).save(Location.of(tmp_path), "ranker", [])
    (tmp_path / "ranker.npz").write_bytes((tmp_path / "ranker.npz").read_bytes()[:-40])
    with pytest.raises(RecolinkError, match="damaged"):
        Scorer.load(Location.of(tmp_path), "ranker", [])
