import numpy as np
import pytest
import xgboost

from recolink.release.forest import Forest, coarse


@pytest.mark.parametrize("shape", [{"max_depth": 6}, {"max_depth": 0, "max_leaves": 300, "grow_policy": "lossguide"}])
def test_scores_equal_xgboost(shape):
    chance = np.random.default_rng(0)
    features = chance.normal(size=(3001, 6)) * [1, 1, 1e-6, 1e6, 1, 1]
    features[:, 1] = features[:, 1].round()  # With zeros of both signs.
    labels = features[:, 0] * features[:, 1] + np.sign(features[:, 2]) + np.sin(features[:, 3] / 1e6)
    booster = xgboost.train({**shape, "base_score": 0, "nthread": 1}, xgboost.DMatrix(coarse(features), labels), 20)
    unseen = features * 1.37
    scores = Forest.from_xgboost(booster).predict(unseen)
    assert scores == pytest.approx(booster.inplace_predict(coarse(unseen)), abs=1e-5)


def test_no_trees_score_zero():
    assert Forest.from_xgboost(None).predict(np.ones((3, 2))).tolist() == [0, 0, 0]
