"""Dumps to the tables `pages`, `aliases` and `rejects`."""

from datetime import UTC, datetime

from recolink.errors import RecolinkError
from recolink.sources.archives import files_at
from recolink.sources.mediawiki.files import Dump
from recolink.spark.concurrently import concurrently
from recolink.stages.job import Counts, Job
from recolink.tables.aliases import check_alias_files, write_aliases
from recolink.tables.baike_pages import write_baike_pages
from recolink.tables.build_rejects import Ledger
from recolink.tables.wikipedia_pages import write_wikipedia_pages


def run(job: Job) -> Counts:
    source, ledger = job.settings.source, Ledger(job.build.folder)
    if bool(source.wikipedia) == bool(source.baike):
        raise RecolinkError("give one kind of dump: source.wikipedia or source.baike")
    alias_files = files_at(source.aliases)
    check_alias_files(alias_files)
    dump = Dump.find(source.wikipedia, source.partial) if source.wikipedia else None
    files = dump.exports | dump.page_props if dump else files_at(source.baike)
    if not files:
        raise RecolinkError(f"{', '.join(source.baike)}: no files here")
    spark = job.spark
    ledger.clear()
    kinds, aliases = concurrently(
        lambda: write_wikipedia_pages(spark, dump, ledger) if dump else write_baike_pages(spark, files, ledger),
        lambda: write_aliases(spark, list(alias_files), ledger),
    )
    ledger.write_rejects(spark)
    counts, reasons, newest_edit = ledger.totals()
    ledger.clear()
    saved = datetime.fromtimestamp(max(info.mtime_ns or 0 for info in files.values()) / 1e9, UTC).date().isoformat()
    optional = {"in_other_namespaces": counts["other_namespaces"], "aliases": aliases, "rejects": dict(reasons)}
    return {
        "language": dump.site.language.code if dump else "zh",
        "dump_date": (dump and dump.date) or newest_edit or saved,
        "pages": kinds,
        **{name: value for name, value in optional.items() if value},
        "_inputs": [{"file": str(file), "size": info.size} for file, info in (files | alias_files).items()],
    }
