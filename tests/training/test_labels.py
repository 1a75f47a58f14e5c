from dataclasses import replace

import numpy as np
import pytest

from linking.arrays import frozen
from recolink import Linker
from recolink.text.language import ENGLISH
from recolink.training import labels as origins
from recolink.training.labels import Subject, label_page
from recolink.training.passages import page_examples

TEXT = "In 1913 Aston Martin opened near Bentley. It sells cars. Later, Bentley and Martin went to the planet Venus."


@pytest.fixture(scope="module")
def labels(sample_home):
    links = [
        (TEXT.index(name), TEXT.index(name) + len(name), entity)
        for name, entity in [("Aston Martin", 1), ("Bentley", 2), ("cars", 3)]
    ]
    return label_page(Linker.load(sample_home).kb.lexicon, ENGLISH, TEXT, np.array(links), Subject(9, ["Venus"], False))


def test_unlinked_mentions_are_traced_to_links_and_to_the_subject(labels):
    found = [(TEXT[start:end], entity, origin) for start, end, entity, origin in zip(*labels[:4], strict=True)]
    assert found == [
        ("Aston Martin", 1, origins.LINKED),
        ("Bentley", 2, origins.LINKED),
        ("cars", 3, origins.COMMON_NOUN),
        ("Bentley", 2, origins.REPEATED),
        ("Martin", 1, origins.SHORTENED),
        ("Venus", 9, origins.REPEATED),
    ]


@pytest.fixture(scope="module")
def well_known(sample_home):
    """The sample's lexicon, with a hundred times the links."""
    lexicon = Linker.load(sample_home).kb.lexicon
    weight, total = (
        frozen(100 * counts, np.float32) for counts in (lexicon.dictionary.weight, lexicon.dictionary.total)
    )
    return replace(lexicon, dictionary=lexicon.dictionary._replace(weight=weight, total=total))


@pytest.mark.parametrize(("name", "takes_over"), [("Zelda Oregon", True), ("Zelda of Oregon", False)])
def test_only_a_personal_name_that_is_linked_takes_over_a_well_known_one(well_known, name, takes_over):
    text, links = f"{name} ran. That year, Oregon won.", np.array([[0, len(name), 10**6]])
    labels = label_page(well_known, ENGLISH, text, links, Subject(9, [], False))
    assert text[labels.start[-1] : labels.end[-1]] == "Oregon"
    assert (labels.entity[-1] == 10**6) == takes_over


@pytest.mark.parametrize(("is_person", "origin"), [(True, origins.SHORTENED), (False, origins.FAMILIAR)])
def test_only_a_person_takes_over_a_well_known_name_on_their_page(well_known, is_person, origin):
    subject = Subject(10**6, ["Zelda Oregon"], is_person)
    labels = label_page(well_known, ENGLISH, "That year, Oregon won.", np.zeros((0, 3), np.int64), subject)
    assert labels.origin.tolist() == [origin]
    assert (labels.entity[0] == subject.entity) == is_person


def test_examples_keep_their_spans_and_news_has_names_only(labels):
    examples = [example for title in range(200) for example in page_examples(str(title), TEXT, labels, 50, news=True)]
    mentions = {view: set() for view in ("article", "news", "raw")}
    for example in examples:
        mentions[example.view] |= {
            example.text[start:end].title() for start, end in zip(example.starts, example.ends, strict=True)
        }
    assert mentions["article"] == {"Aston Martin", "Bentley", "Cars"}
    assert mentions["news"] == mentions["raw"] == {"Aston Martin", "Bentley", "Martin", "Venus"}


@pytest.mark.parametrize(("links", "in_news"), [(1, 0.5), (500, 0.05)])
def test_calibration_hides_rare_entities_most_often_in_news(labels, links, in_news):
    labels = labels._replace(links=np.full(len(labels.key), links))
    hidden = {}
    for title in range(4000):
        for example in page_examples(str(title), TEXT, labels, 50, news=True):
            group = example.view if example.split == "calibration" else "other splits"
            hidden.setdefault(group, []).extend(entity >= 0 for entity in example.hidden)
    shares = {group: np.mean(flags) for group, flags in hidden.items()}
    assert (shares.pop("raw"), shares.pop("other splits")) == (0, 0)
    assert shares == pytest.approx({"article": 0.05, "news": in_news}, abs=0.04)
