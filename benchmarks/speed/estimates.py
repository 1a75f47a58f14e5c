"""What a full English build and one Common Crawl would cost, worked out from the recorded rows."""

from benchmarks.speed.results import Results, figure, markdown

XML_BYTES = 100e9
BZIP2_BYTES_A_SECOND = 30e6
CRAWL_PAGES = 2.5e9
SPARK_SHARE = 0.8


def estimates(results: Results) -> str:
    """Each line is left out until the rows that it needs have been recorded."""
    lines = [["work", "estimate", "from"], ["---"] * 3]
    if dump := results.get("large-dump"):
        facts, (large, small) = dump[0].facts, dump[0].timings
        samples = XML_BYTES / facts["xml_bytes_a_copy"]
        each = (large.cpu - small.cpu) / (facts["copies"] - 1)
        basis = f"{samples:.0f} times the sample at {each:.0f} CPU seconds each, and bzip2"
        lines.append(["full `build-kb`", _hours(samples * each + XML_BYTES / BZIP2_BYTES_A_SECOND), basis])
        size = facts["bytes"] / facts["copies"]
        lines.append(["its tables", _bytes(samples * size), f"{_bytes(size)} for each sample's worth"])
        if (train := results.get("large-train")) and (default := results.get("train")):
            (large, small), sample = train[0].timings, default[-1].timings[0]
            each = (large.cpu - small.cpu) / (facts["copies"] - 1)
            basis = f"{sample.cpu:.0f} CPU seconds, and {each:.0f} for each further sample's worth"
            lines.append(["full `train`", _hours(sample.cpu + (samples - 1) * each), basis])
    if (kb := results.get("large-kb")) and (warc := results.get("warc")):
        release, *_, text, worker = kb
        seconds = 1 / warc[0].ours + 1 / text.ours - 1 / text.theirs
        basis = f"{1000 * seconds:.1f} ms a page: WARC to links, plus what the full-size release adds to linking"
        lines.append(["linking one crawl", _hours(CRAWL_PAGES * seconds / SPARK_SHARE), basis])
        basis = f"the release once, {worker.ours:.0f} MB for each worker, and 4 GB for the JVM"
        lines.append(["memory of a 16-core node", _bytes(release.ours * 1e9 + 16 * worker.ours * 2**20 + 4e9), basis])
    if commands := results.get("commands"):
        for table in ("links", "documents"):
            size = commands[-1].facts[f"{table}_bytes_a_page"]
            lines.append([f"the crawl's `{table}`", _bytes(CRAWL_PAGES * size), f"{size:,.0f} bytes a page"])
    return markdown(lines)


def _hours(seconds: float) -> str:
    return figure(float(f"{seconds / 3600:.2g}"), "core-hours")


def _bytes(size: float) -> str:
    unit, factor = ("TB", 1e12) if size >= 1e12 else ("GB", 1e9)
    return figure(size / factor, unit)
