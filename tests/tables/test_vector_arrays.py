from pyspark.sql import functions as F

from recolink.release.home import Home
from recolink.settings.kb import KbSettings
from recolink.stages.tables import corpus_of
from recolink.storage import Location
from recolink.tables.entities import ENTITIES
from recolink.tables.pages import PAGES
from recolink.tables.redirects import REDIRECTS
from recolink.tables.vectors import write_vectors


def test_vectors_do_not_depend_on_redirects_or_partitions(spark, sample_home, tmp_path):
    build = Home.at(sample_home).latest_build()
    entities, corpus = ENTITIES.read(spark, build.folder), corpus_of(build, KbSettings())
    articles = PAGES.read(spark, build.folder).where("kind = 'article'")
    titles = dict(entities.select("id", "title").collect())
    detours = {titles[row.entity]: row.title for row in REDIRECTS.read(spark, build.folder).collect()}
    detour = F.create_map(*(F.lit(title) for pair in detours.items() for title in pair))

    def redirected(link):
        return link.withField("target", F.coalesce(F.try_element_at(detour, link["target"]), link["target"]))

    changed = articles.withColumn("links", F.transform("links", redirected)).repartition(3)
    assert changed.select("links").exceptAll(articles.select("links")).count()

    written = []
    for name, pages in (("direct", articles), ("redirected", changed)):
        write_vectors(pages, entities, corpus, Location.of(tmp_path / name))
        written.append({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()})
    assert written[0] == written[1]
    assert all(name.startswith("vectors.") and any(content) for name, content in written[0].items())
