"""Writing a release from all pages. It becomes the current one only when `publish` says so."""

from datetime import UTC, datetime
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.abbreviation.model import FOLDER as ABBREVIATOR
from recolink.linking.model import ranker_name
from recolink.release.home import Home
from recolink.release.manifest import Manifest
from recolink.spark.concurrently import concurrently
from recolink.stages.job import Counts, Job
from recolink.stages.rank import kept_rounds
from recolink.stages.tables import corpus_of
from recolink.storage import Location
from recolink.tables.anchors import ANCHORS
from recolink.tables.contexts import CONTEXTS
from recolink.tables.descriptions import DESCRIPTIONS
from recolink.tables.entities import ENTITIES
from recolink.tables.entity_arrays import join_entities, write_entity_arrays
from recolink.tables.held_out import is_counted
from recolink.tables.lexicon import write_lexicon
from recolink.tables.link_sets import LINK_SETS
from recolink.tables.own_entities import count_own_names, own_titles, read_own_list, with_own
from recolink.tables.own_record import OWN_COUNTS, write_own_record
from recolink.tables.pages import PAGES
from recolink.tables.redirects import REDIRECTS
from recolink.tables.titles import write_titles
from recolink.tables.vectors import write_vectors
from recolink.text import names


def run(job: Job) -> Counts:
    release_id = f"{job.build.counts('parse')['dump_date']}-{job.fingerprint[:8]}"
    folder = job.home.release(release_id)
    if not (folder / "manifest.json").exists():
        folder.delete()
        _write(job, folder).write(folder)
    manifest = Manifest.read(folder)
    megabytes = round(sum(manifest.files.values()) / 1e6)
    own = (folder / OWN_COUNTS).read_json() if OWN_COUNTS in manifest.files else {}
    counts = {"release": release_id, "entities": manifest.entities, "names": manifest.names, "megabytes": megabytes}
    return counts | own


def _write(job: Job, folder: Location) -> Manifest:
    spark, tables, parsed = job.spark, job.build.folder, job.build.counts("parse")
    corpus, entities = corpus_of(job.build, job.settings.kb), ENTITIES.read(spark, tables)
    own = read_own_list(job.settings.own, entities, corpus)
    model = _copy_models(job, folder / "models")
    abbreviator = job.build.models / ABBREVIATOR
    for file in abbreviator.list():
        file.copy_to(folder / ABBREVIATOR / file.name)

    rows = join_entities(entities, *(table.read(spark, tables) for table in (LINK_SETS, DESCRIPTIONS, CONTEXTS)))
    anchors = ANCHORS.read(spark, tables)
    if "skipped" not in job.build.counts("generate_aliases"):
        anchors = anchors.unionByName(_abbreviations(job, entities), allowMissingColumns=True)
    if own.placed:
        least = job.settings.abbreviation.min_probability
        rows, anchors = with_own(rows, anchors, own, corpus, abbreviator if abbreviator.list() else None, least)
    articles = PAGES.read(spark, tables).where(is_counted(corpus.kb))
    keys, count, with_qid, _ = concurrently(
        lambda: write_lexicon(anchors, articles, corpus, folder),
        lambda: write_entity_arrays(rows.withColumn("shard", F.lit(0)), corpus, lambda _: folder, shards=1),
        lambda: entities.where(F.col("qid").isNotNull()).count(),
        lambda: write_vectors(articles, entities, corpus, folder),
    )
    if own.placed:
        count_own_names(own, corpus, folder)
        redirects = REDIRECTS.read(spark, tables).unionByName(own_titles(spark, own))
        write_titles(entities, redirects, len(corpus.titles().key) + len(own.new), folder)
    if job.settings.own.input_paths():
        write_own_record(own, folder)
    return Manifest(
        id=folder.name,
        build=job.build.id,
        language=job.build.language,
        dump_date=parsed["dump_date"],
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        entities=count,
        pages=corpus.totals.pages,
        links=corpus.totals.links,
        names=keys,
        qid_share=round(with_qid / corpus.totals.entities, 4),
        settings=job.settings.model_dump(mode="json", include={"kb", "abbreviation", "train", "own"}),
        inputs=parsed["_inputs"],
        files={file.uri.removeprefix(f"{folder}/"): info.size for file, info in folder.files().items()},
        **model,
    )


def _copy_models(job: Job, target: Location) -> dict[str, Any]:
    """Gives what the manifest says of them."""
    train = job.settings.train
    if train.rankers_from:
        release = Home.at(train.rankers_from).release()
        lender, source = Manifest.read(release), release / "models"
        model, rounds, ablations, validation = (
            lender.model,
            lender.rounds,
            lender.ablations,
            {"rankers_from": lender.id},
        )
    else:
        kept, source = kept_rounds(job.build), job.build.models
        model, rounds, ablations = train.model, len(kept) - 1, list(train.ablations)
        validation = {"rounds": kept, "calibration_error": job.build.counts("calibrate")["calibration_error"]}  # type: ignore[dict-item]
    forests = [*map(ranker_name, range(rounds + 1)), "confidence", "detector"]
    variants = [ranker_name(number, without) for without in ablations for number in range(min(rounds + 1, 2))]
    for name in (*forests, *variants):
        for suffix in ("npz", "json"):
            (source / f"{name}.{suffix}").copy_to(target / f"{name}.{suffix}")
    features = {name: (target / f"{name}.json").read_json() for name in forests}
    return {"model": model, "rounds": rounds, "ablations": ablations, "validation": validation, "features": features}


def _abbreviations(job: Job, entities: DataFrame) -> DataFrame:
    """`generated_aliases` as rows of `anchors`."""
    from recolink.tables.generated_aliases import GENERATED_ALIASES

    aliases = GENERATED_ALIASES.read(job.spark, job.build.folder)
    return aliases.join(entities.withColumnRenamed("id", "entity"), "entity").select(
        F.col("alias").alias("name"),
        "entity",
        F.lit(0).cast("long").alias("links"),
        F.when(F.col("observed"), names.ALIAS).otherwise(names.GENERATED).alias("sources"),
        F.col("link_count").cast("long").alias("entity_links"),
        F.col("probability").cast("double"),
    )
