"""What one record costs each reader: at a large size, at ten times that, and far past the limits.

    python benchmarks/limits.py

Each reading runs in a process of its own, which may take 1 GB more memory and 20 CPU seconds. Needs Linux.
"""

import gzip
import json
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.baike.files import read_part
from recolink.sources.baike.tasks import Part
from recolink.sources.document_files import find_files
from recolink.sources.documents import read_documents
from recolink.sources.mediawiki.files import Dump, stream_records
from recolink.sources.mediawiki.pages import ExportReader
from recolink.sources.page_batches import Tally
from recolink.storage import Location

SIZES = (100_000, 1_000_000, 100_000_000)
_MEMORY, _SECONDS = 1 << 30, 20

Reader = Callable[[Path], Iterable[Any]]


def documents(file: Path) -> Iterable[Any]:
    return read_documents(find_files([str(file)])[0])


def baike(file: Path) -> Iterable[Any]:
    return read_part(Part(Location.of(file)))


def wikipedia(file: Path) -> Iterable[Any]:
    rejects: list[Reject] = []
    reader = ExportReader(Dump.find([str(file)]).site, Tally(rejects.append))
    return [*reader.read(stream_records(Location.of(file))), *rejects]


def export(wikitext: str) -> str:
    page = f"<page><title>A</title><id>1</id><revision><text>{wikitext}</text></revision></page>"
    return f'<mediawiki xml:lang="zh">{page}</mediawiki>'


def warc(html: str) -> str:
    return f"WARC/1.0\r\nWARC-Type: resource\r\nContent-Length: {len(html)}\r\n\r\n{html}\r\n\r\n"


BAIKE_PAGE = '<html><h1 class="J-lemma-title">A</h1>{}'.format
CASES: dict[str, tuple[Reader, str, Callable[[str], str], str]] = {
    "wikitext": (wikipedia, "xml", export, "Some [[words]] {{lang|fr|mots}}. "),
    "wikitext, unpaired": (wikipedia, "xml", export, "]] }} |} -{ &lt;nowiki&gt; [[a &lt;ref "),
    "wikitext, nested": (wikipedia, "xml", export, "{{a|"),
    "HTML": (documents, "warc", warc, "<div><p>Some <a href='/a'>words</a> here.</p></div>"),
    "HTML, a table": (documents, "warc", lambda rows: warc(f"<table>{rows}"), "<tr><td><font size=2>Some<td>words"),
    "HTML, an attribute": (documents, "warc", lambda value: warc(f"<p title='{value}'>a"), "words "),
    "HTML, unmatched tags": (documents, "warc", warc, "<span></b>"),
    "Baike HTML": (baike, "html", BAIKE_PAGE, '<div class="para">Some <a href="/item/B">words</a></div>'),
    "Baike triple": (baike, "txt", "A\tB\t{}\nA\tC\tD".format, "Some <a>words</a> "),
    "JSON Lines": (documents, "jsonl", lambda text: '{"text": "a"}\n' + json.dumps({"text": text}), "Some words. "),
    "JSON array": (documents, "json", lambda text: json.dumps([{"text": "a"}, {"text": text}]), "Some words. "),
    "CSV": (documents, "csv", 'text\na\n"{}"\n'.format, "Some words, "),
}


def outcome(reader: Reader, file: Path) -> str:
    peak, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    try:
        reasons = {found.reason for found in reader(file) if isinstance(found, Reject)}
    except (RecolinkError, MemoryError) as error:
        reasons = {repr(error)}
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) >> 10
    return ", ".join([f"{1000 * (time.process_time() - started):,.0f} ms", f"{megabytes} MB", *reasons])


def capped(reader: Reader, file: Path) -> str:
    answer, child_end = os.pipe()
    if not (child := os.fork()):
        try:
            held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_DATA, (held + _MEMORY,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS,) * 2)
            os.write(child_end, outcome(reader, file).encode())
        finally:
            os._exit(0)
    os.close(child_end)
    os.waitpid(child, 0)
    with os.fdopen(answer) as stream:
        return stream.read() or "FAILED"


def main() -> None:
    print("| record |", " | ".join(f"{size / 1e6:g} MB" for size in SIZES), "|\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (reader, suffix, wrap, piece) in CASES.items():
            files = [Path(folder, f"{size}.{suffix}.gz") for size in SIZES]
            for size, file in zip(SIZES, files, strict=True):
                file.write_bytes(gzip.compress(wrap(piece * (size // len(piece))).encode(), 1))
            list(reader(files[0]))  # Compiles the kernels, or loads them.
            print(f"| {name} |", " | ".join(capped(reader, file) for file in files), "|", flush=True)


if __name__ == "__main__":
    main()
