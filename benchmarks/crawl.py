"""`link` beside its limits: Resiliparse's extraction alone, and the linker's own rate.

python benchmarks/crawl.py HOME DATA [speed] [start] [memory] [spark]

DATA holds crawl/news-en.warc.gz and gold-en/wiki-links.jsonl.gz. Large inputs are those files repeated.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

from resiliparse.extract.html2text import extract_plain_text

from recolink.linking.linker import Linker
from recolink.records import BATCH_CHARACTERS
from recolink.settings import load_settings
from recolink.sources.warc import WebPage, read_pages
from recolink.stages.link import link
from recolink.storage import Location

NEWS = "crawl/news-en.warc.gz"
SPANS = "gold-en/wiki-links.jsonl.gz"


def speed(arguments: argparse.Namespace, scratch: Path) -> None:
    """From a WARC file to committed Delta tables, against extraction from HTML that is decoded already."""
    copies = 5
    pages = [page.content for page in read_pages(Location.of(arguments.data / NEWS)) if isinstance(page, WebPage)]
    crawl = repeated((arguments.data / NEWS).read_bytes(), copies, scratch / "news.warc.gz")

    def ours(**options: object) -> None:
        options |= {"input": [str(crawl)], "output": tempfile.mkdtemp(dir=scratch)}
        link(load_settings(None, {"home": arguments.home} | {f"link.{name}": value for name, value in options.items()}))

    runs: dict[str, Callable[[], object]] = {
        "Resiliparse's extraction alone": lambda: [
            extract_plain_text(one, main_content=True) for one in pages * copies
        ],
        "WARC to links": ours,
        "WARC to links, skipping no language": lambda: ours(any_language=True),
    }
    rounds = [[cpu_seconds(run) for run in runs.values()] for _ in range(3)]
    rates = [copies * len(pages) / min(seconds) for seconds in zip(*rounds, strict=True)]
    for name, rate in zip(runs, rates, strict=True):
        print(f"{name}: {rate:,.0f} pages a CPU second, {rate / rates[0]:.2f} of the limit")


def start(arguments: argparse.Namespace, scratch: Path) -> None:
    """The whole command on ten documents."""
    file = scratch / "ten.jsonl"
    file.write_bytes(b"".join(gzip.decompress((arguments.data / SPANS).read_bytes()).splitlines(keepends=True)[:10]))
    for output_format in ("delta", "jsonl"):
        seconds, cpu, _ = command(arguments.home, file, "--format", output_format)
        print(f"ten documents to {output_format}: {seconds:.1f} s, {cpu:.1f} CPU seconds")


def memory(arguments: argparse.Namespace, scratch: Path) -> None:
    """A whole WARC file in one task of one Spark worker."""
    news = (arguments.data / NEWS).read_bytes()
    for megabytes in (100, 1000):
        crawl = repeated(news, round(megabytes * 1e6 / len(news)), scratch / f"{megabytes}.warc.gz")
        _, _, peak = command(arguments.home, crawl, "--master", "local[1]", "--set", "link.task_megabytes=2048")
        print(f"{megabytes:,} MB of WARC: a worker's peak is {peak} MB, beside mapped files")


def spark(arguments: argparse.Namespace, scratch: Path) -> None:
    """One JSON Lines file with spans, start-up included, against `Linker.link_batch` on every core at once."""
    lines, cores = gzip.decompress((arguments.data / SPANS).read_bytes()), os.cpu_count() or 1
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        once = statistics.mean(pool.map(kernel_seconds, [arguments.home] * cores, [lines] * cores))
    documents, copies = lines.count(b"\n"), round(arguments.seconds * cores / once)
    file = repeated(lines, copies, scratch / "spans.jsonl")
    seconds, cpu, _ = command(arguments.home, file, "--master", f"local[{cores}]")
    print(f"the linker alone: {documents / once:,.0f} documents a CPU second")
    print(
        f"Spark on {cores} cores, {copies * documents:,} documents: {copies * documents / seconds:,.0f} a second, "
        f"{copies * once / cores / seconds:.0%} of the linker's rate, and {copies * once / cpu:.0%} by CPU time"
    )


def kernel_seconds(home: str, lines: bytes) -> float:
    """For these documents, already in memory."""
    documents = [json.loads(line) for line in lines.splitlines()]
    texts = [document["text"] for document in documents]
    spans = [[(one["start"], one["end"]) for one in document["mentions"]] for document in documents]
    linker, size = Linker.load(home), BATCH_CHARACTERS * len(texts) // sum(map(len, texts))

    def kernel() -> None:
        for first in range(0, len(texts), size):
            linker.link_batch(texts[first : first + size], spans[first : first + size])

    return statistics.median(cpu_seconds(kernel) for _ in range(5))


def repeated(data: bytes, copies: int, file: Path) -> Path:
    with file.open("wb") as stream:
        stream.writelines([data] * copies)
    return file


def cpu_seconds(run: Callable[[], object]) -> float:
    started = time.process_time()
    run()
    return time.process_time() - started


def command(home: str, file: Path, *options: str) -> tuple[float, float, int]:
    """The seconds of `recolink link`, the CPU seconds of all its processes, and its workers' most private megabytes."""
    line = [sys.executable, "-m", "recolink", "link", "--home", home, "--input", str(file), *options]
    line += ["--output", tempfile.mkdtemp(dir=file.parent)]
    started, peak = time.monotonic(), 0
    ticks: dict[str, int] = {}
    with subprocess.Popen(line, stdout=sys.stderr, start_new_session=True) as process:
        while process.poll() is None:
            for folder in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if os.getsid(int(folder.name)) == process.pid:
                        ticks[folder.name] = sum(
                            map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:13])
                        )
                        peak = max(peak, worker_megabytes(folder))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(process.returncode)
    return time.monotonic() - started, sum(ticks.values()) / os.sysconf("SC_CLK_TCK"), peak


def worker_megabytes(process: Path) -> int:
    private = re.search(r"RssAnon:\s+(\d+)", (process / "status").read_text())
    return int(private[1]) >> 10 if private and b"pyspark.daemon" in (process / "cmdline").read_bytes() else 0


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (speed, start, memory, spark)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home")
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(benchmarks), help=f"of {', '.join(benchmarks)} (default: all)")
    parser.add_argument("--seconds", type=float, default=240, help="the linker's work for each core, in `spark`")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as scratch:
            benchmarks[name](arguments, Path(scratch))


if __name__ == "__main__":
    main()
