"""What the rankers learn from, and their size."""

from typing import Any, Literal

from pydantic import Field

from recolink.settings.section import Section

FeatureGroup = Literal[
    "adaptive",
    "description",
    "context",
    "topic",
    "neighbours",
    "title_words",
    "other_names",
    "overlaps",
    "agreement",
    "rivals",
    "vectors",
    "habits",
    "traits",
    "marking",
    "title_match",
]


class TrainSettings(Section):
    """What the rankers learn from, and their size."""

    model: Literal["default", "paper"] = "default"
    """`paper` keeps to the candidates, features and training links of Zhou et al. (2020)."""
    mentions: int = Field(2_700_000, ge=100)
    """About how many mentions to draw from the dump."""
    held_out_share: float = Field(0.5, gt=0, le=0.5)
    """The largest share of articles to hold out at once. A small dump takes turns, and a large one needs far less."""
    gold: list[str] = []
    """Labelled files to train the rankers on, in place of the dump's links."""
    validation: list[str] = []
    """Labelled files to validate on."""
    rankers_from: str | None = None
    """Another home, whose trained models to use in place of training."""
    rounds: int = Field(4, ge=0, le=16)
    """The most global rounds after the local ranker."""
    least_gain: float = Field(0.1, ge=-100)
    """The points of validation accuracy that a round must add to be kept. The first that fails is the last."""
    trees: int = Field(120, ge=1)
    """Trees in each ranker."""
    depth: int = Field(8, ge=1, le=12)
    """The depth of a tree."""
    leaves: int = Field(40, ge=2, le=4096)
    """The most leaves of a tree."""
    learning_rate: float = Field(0.14, gt=0, le=1)
    """XGBoost's `eta`."""
    without: list[FeatureGroup] = []
    """Groups of features to leave out."""
    ablations: list[FeatureGroup] = []
    """Groups of features without which a second local and global ranker are trained, for `evaluate`."""

    def input_paths(self) -> list[str]:
        borrowed = [f"{self.rankers_from}/current"] if self.rankers_from else []
        return [*self.gold, *self.validation, *borrowed]

    def boosting(self, trees: int | None = None) -> dict[str, Any]:
        return {
            "n_estimators": trees or self.trees,
            "max_depth": self.depth,
            "max_leaves": self.leaves,
            "grow_policy": "lossguide",
            "learning_rate": self.learning_rate,
            "max_bin": 64,
            "colsample_bytree": 1.0 if self.model == "paper" else 0.4,
        }
