import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recolink.errors import RecolinkError
from recolink.linking.model import Scorer
from recolink.release.forest import Forest
from recolink.release.network import Network, squash
from recolink.spark.boosting import training_rows
from recolink.storage import Location
from recolink.training.network import Contests, fit_network, narrowed

NAMES = ["a", "b", "noise", "constant", "huge"]


def contests(seed, mentions):
    """Of three candidates, the right one has the largest product of the first two features."""
    matrix = (np.random.default_rng(seed).normal(size=(3 * mentions, 5)) * [1, 1e-4, 1, 0, 1e9]).astype(np.float32)
    worth = (matrix[:, 0] * matrix[:, 1]).reshape(-1, 3)
    return matrix, (worth == worth.max(axis=1, keepdims=True)).ravel()


@pytest.fixture(scope="module")
def network():
    matrix, right = contests(0, 8000)
    rows = training_rows(matrix, right, np.zeros(len(right)), np.arange(len(right)) // 3)
    return fit_network(Contests.of(narrowed(rows)))


def test_it_learns_what_no_single_feature_shows(network):
    matrix, right = contests(1, 1000)
    chosen = network.predict(matrix).reshape(-1, 3).argmax(axis=1)
    assert right.reshape(-1, 3)[np.arange(1000), chosen].mean() > 0.85


def test_the_kernels_equal_matrix_products_in_any_batch(network):
    matrix, _ = contests(2, 40)
    hidden = squash(matrix, network.sharpness)
    for layer in (network.first, network.second):
        hidden = np.maximum(hidden @ layer[:-1] + layer[-1], 0)
    assert network.predict(matrix) == pytest.approx(hidden @ network.last, abs=1e-4)
    assert network.predict(matrix)[7:9].tolist() == network.predict(matrix[7:9]).tolist()


@given(st.floats(-(2.0**60), 2.0**60, width=32))
def test_squashing_is_near_a_signed_logarithm(value):
    [[squashed]] = squash(np.array([[value]], np.float32), np.array([3], np.float32))
    assert squashed == pytest.approx(np.sign(value) * np.log2(1 + 3 * abs(value)), abs=0.09)


def test_a_saved_model_finds_its_features_by_name(network, tmp_path):
    folder, (matrix, _) = Location.of(tmp_path), contests(3, 5)
    Scorer(Forest.from_xgboost(None), network).save(folder, "ranker", NAMES)
    assert (
        Scorer.load(folder, "ranker", NAMES[::-1]).predict(matrix[:, ::-1]).tolist() == network.predict(matrix).tolist()
    )
    with pytest.raises(RecolinkError, match="huge"):
        Scorer.load(folder, "ranker", NAMES[:-1])


def test_a_damaged_model_is_refused(tmp_path):
    Scorer(Forest.from_xgboost(None), Network.empty()).save(Location.of(tmp_path), "ranker", [])
    (tmp_path / "ranker.npz").write_bytes((tmp_path / "ranker.npz").read_bytes()[:-40])
    with pytest.raises(RecolinkError, match="damaged"):
        Scorer.load(Location.of(tmp_path), "ranker", [])
