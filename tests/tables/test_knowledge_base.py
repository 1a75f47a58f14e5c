"""The tables of a dump small enough to check by eye."""

from xml.sax.saxutils import escape

import numpy as np
import pytest

from crawls import rows_of
from recolink.cli import main
from recolink.release.home import Home
from recolink.text import names

ARTICLES = {
    "Paris": "'''Paris''', the '''City of Light''', is the capital of [[France]] on the [[Seine]].[[Category:Cities]]",
    "France": "[[Paris]], [[Lutetia|Paris]] and the [[Seine]]. See [[Paris (disambiguation)|Paris]], [[Loop one]].",
    "Paris (mythology)": "A prince of [[Troy]], and not [[Old name|the French capital]].",
    "Seine": "The river of [[Paris]] in [[France]], far from [[Ilion]] and [[Paris (mythology)|Paris]].",
    "Paris (disambiguation)": "* [[Paris]]\n* [[Paris (mythology)]], a prince of [[Troy]]\n{{disambiguation}}",
}
REDIRECTS = {
    "Lutetia": "Paris",
    "Old name": "Older name",
    "Older name": "Oldest name",
    "Oldest name": "Lutetia",
    "Loop one": "Loop two",
    "Loop two": "Loop one",
    "Ilion": "Troy",
    "Parises": "Paris (disambiguation)",
}
TABLES = ("entities", "redirects", "anchors", "link_sets", "descriptions", "contexts")


def build(folder, parts, *options):
    pages = [(title, "", text) for title, text in ARTICLES.items()]
    pages += [
        (title, f'<redirect title="{target}"/>', f"#REDIRECT [[{target}]]") for title, target in REDIRECTS.items()
    ]
    xml = [
        f"<page><title>{title}</title><ns>0</ns><id>{number}</id>{redirect}"
        f"<revision><timestamp>2026-01-01T00:00:00Z</timestamp><text>{escape(text)}</text></revision></page>\n"
        for number, (title, redirect, text) in enumerate(pages, 1)
    ]
    (folder / "dump").mkdir()
    for part in range(parts):
        body = "".join(xml[part::parts])
        (folder / "dump" / f"{part}.xml").write_text(
            f'<mediawiki xml:lang="en"><siteinfo></siteinfo>\n{body}</mediawiki>'
        )
    (folder / "aliases.tsv").write_text("Paname\tLutetia\t7\nGotham\tNew York\n")
    inputs = ["--wikipedia", str(folder / "dump"), "--aliases", str(folder / "aliases.tsv")]
    assert main(["build-kb", "--home", str(folder / "home"), *inputs, "--set", "kb.gate_share=0", *options]) == 0
    made = Home.at(folder / "home").latest_build()
    return {name: rows_of(str(made.folder / name)) for name in TABLES} | {"counts": made.counts("tables")}


@pytest.fixture(scope="module")
def whole(spark, tmp_path_factory):
    return build(tmp_path_factory.mktemp("whole"), 1)


def titles(tables):
    return {row["id"]: row["title"] for row in tables["entities"]}


def test_only_articles_are_entities_when_most_targets_have_pages(whole):
    assert set(titles(whole).values()) == {"Paris", "France", "Paris (mythology)", "Seine"}
    assert sorted(titles(whole)) == [0, 1, 2, 3]
    assert whole["counts"]["targets_without_pages"] == "are never answers"


def test_chains_are_followed_and_other_redirects_dropped(whole):
    assert {row["title"]: titles(whole)[row["entity"]] for row in whole["redirects"]} == dict.fromkeys(
        ["Lutetia", "Old name", "Older name", "Oldest name"], "Paris"
    )


def test_names_and_their_sources(whole):
    found = {(row["name"], titles(whole)[row["entity"]]): (row["links"], row["sources"]) for row in whole["anchors"]}
    listed = names.LINK | names.BARE_TITLE | names.DISAMBIGUATION
    assert found["Paris", "Paris"] == (3, listed | names.TITLE | names.BOLD)
    assert found["Paris", "Paris (mythology)"] == (1, listed)
    assert found["City of Light", "Paris"] == (0, names.BOLD)
    assert found["Lutetia", "Paris"] == (0, names.REDIRECT)
    assert found["Paname", "Paris"] == (7, names.ALIAS)
    assert whole["counts"]["aliases_of_unknown_entities"] == 1


def test_link_sets(whole):
    title = titles(whole)
    paris = next(row for row in whole["link_sets"] if title[row["entity"]] == "Paris")
    assert {title[source] for source in paris["in_links"]} == {"France", "Paris (mythology)", "Seine"}
    assert {title[target] for target in paris["out_links"]} == {"France", "Seine"}
    assert (paris["link_count"], paris["in_links_size"]) == (4, 3)
    assert np.all(np.diff(paris["in_links"]) > 0)


def test_partitioning_changes_nothing(whole, spark, tmp_path):
    before = spark.conf.get("spark.sql.shuffle.partitions")
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    try:
        assert build(tmp_path, 3) == whole
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", before)


def test_targets_without_pages_can_be_entities(spark, tmp_path):
    tables = build(tmp_path, 1, "--set", "kb.pageless_entities=true")
    assert [row["title"] for row in tables["entities"] if not row["has_page"]] == ["Troy"]
    assert {row["title"]: titles(tables)[row["entity"]] for row in tables["redirects"]}["Ilion"] == "Troy"
