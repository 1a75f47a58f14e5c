import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linking.arrays import one_mention, title_text
from recolink import Linker
from recolink.linking.title_match import Match, Usage, match_features, usage_features
from recolink.text.alphabet import fold
from recolink.text.names import bare_title


def matches(name, *titles):
    text = title_text(list(titles))
    found = match_features(*one_mention(name, 0, len(name)), np.array([0, len(titles)]), text)
    return [{column.name for column in Match if row[column]} for row in found]


INSIDE = {"written_in_title", "folded_in_title"}
BARE = {"writes_bare_title", "folds_to_bare_title", *INSIDE}


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        ("air strike", "Air strike", {"writes_title", *BARE}),
        ("air strike", "Airstrike", set()),
        ("Red Wine", "Red wine", {"folds_to_bare_title", "folded_in_title"}),
        ("Izmir", "Ízmir", {"folds_to_bare_title", "folded_in_title"}),
        ("Mercury", "Mercury (planet)", BARE),
        ("苹果", "苹果（电影）", BARE),
        ("cruisers", "Cruiser", {"adds_ending_to_title"}),
        ("cruiser tank", "Cruiser", set()),
        ("Bendigo", "Bendigo, Victoria", {"stops_at_comma", *INSIDE}),
        ("Ypres", "Battle of Ypres", INSIDE),
    ],
)
def test_how_a_name_matches_a_title(name, title, expected):
    assert matches(name, title) == [expected]


@given(st.text("ab ,()北", min_size=1, max_size=4), st.lists(st.text("ab ,()北", max_size=8), min_size=1, max_size=3))
def test_a_match_never_runs_into_the_next_title(name, titles):
    for title, found in zip(titles, matches(name, *titles), strict=True):
        assert ("writes_title" in found) == (name == title)
        assert ("written_in_title" in found) == (name in title)
        assert ("folded_in_title" in found) == (fold(name) in fold(bare_title(title)))


def test_a_shared_bare_title_is_partly_used_for_others(sample_home):
    kb = Linker.load(sample_home).kb
    titles = ["Mercury (planet)", "Mercury (element)", "Venus", "Zzyzx Qwerty"]
    entities = kb.entities.id[[kb.entities.strings("title", kb.entities.id).index(title) for title in titles[:3]]]
    entities, text = np.append(entities, 0).astype(np.int64), title_text(titles)
    mention, links = one_mention("mercury", 0, 7)[1], kb.entities.link_count[entities]
    planet, element, venus, unknown = usage_features(
        kb.lexicon.dictionary, mention, np.array([0, 4]), text, entities, links
    )
    assert [row[Usage.title_is_the_name] for row in (planet, element, venus)] == [1, 1, 0]
    assert planet[Usage.title_links_elsewhere] >= element[Usage.title_links] > 0
    assert 0.5 < planet[Usage.title_prior] + element[Usage.title_prior] <= 1
    assert venus[Usage.title_links] > 0
    assert not unknown.any()
