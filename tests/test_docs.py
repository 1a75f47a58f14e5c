"""The examples of the README, the docs and conf/. Those that need a real dump, store or cluster are only parsed."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crawls import json_lines, rows_of
from recolink import Linker
from recolink.cli import main, make_parser
from recolink.commands.options import settings_of
from recolink.release.home import Home
from recolink.render.terminal import linked_text
from recolink.settings import Settings, load_settings
from recolink.sources.aliases import read_aliases
from recolink.storage import Location

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFS = sorted((ROOT / "conf").glob("*.toml"))
COMMANDS = make_parser()._subparsers._group_actions[0].choices
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
CHEAP = ("link", "evaluate", "explain", "info", "releases", "abbreviate", "evaluate-abbreviator")


def by_name(file):
    return file.name


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page, language):
    return [code for its_language, code in FENCE.findall(text_of(page)) if its_language == language]


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", FENCE.sub("", text_of(page)))]


def command_lines(page):
    """The arguments of each command in a block, or in a settings file's comments. A job counts as its command."""
    blocks = [text_of(page)] if page in CONFS else examples(page, "sh") + examples(page, "")
    for line in "".join(blocks).replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|[#:] +)recolink +([a-z].*)", line):
            yield arguments_of(found[1])
        elif found := re.search(r"jobs/(\w+)\.py (.*)", line):
            yield arguments_of(f"{'stage ' * (found[1] not in COMMANDS)}{found[1]} {found[2]}")


def arguments_of(line):
    return shlex.split(re.sub(r"\[(--[^]]*|[A-Z]+)]", r"\1", line), comments=True)  # What is optional is given.


@pytest.mark.parametrize("page", PAGES + CONFS, ids=by_name)
def test_commands_parse_and_their_settings_load(page):
    spans = [arguments_of(span)[1:] for span in code_spans(page) if re.match(r"recolink [a-z]", span)]
    assert {span[0] for span in spans} <= set(COMMANDS)
    for words in [*command_lines(page), *(span for span in spans if "--home" in span)]:
        arguments = make_parser().parse_args(words)
        arguments.conf = arguments.conf and ROOT / "conf" / Path(arguments.conf).name
        settings_of(arguments)


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_the_settings_that_a_page_gives_or_names_exist(page, tmp_path):
    for example in examples(page, "toml"):
        (tmp_path / "example.toml").write_text(example, encoding="utf-8")
        load_settings(tmp_path / "example.toml")
    known = Settings().model_dump()
    named = (re.fullmatch(r"(\w+)\.(\w+)(?: = .*)?", span) for span in code_spans(page))
    ours = [found for found in named if found and isinstance(known.get(found[1]), dict)]
    elsewhere = ("py", "json", "archives")  # Files, and a property of Spark's own.
    assert [found[0] for found in ours if found[2] not in (*known[found[1]], *elsewhere)] == []


@pytest.mark.parametrize("conf", CONFS, ids=by_name)
def test_a_settings_file_loads_with_and_without_its_commented_examples(conf, tmp_path):
    assert load_settings(conf) != Settings()
    section = ""
    for line in text_of(conf).splitlines():
        if found := re.match(r"(?:# )?(\[[\w.]+])", line):
            section = found[1]
        elif found := re.match(r"# (\w+ = .*)", line):
            (tmp_path / "example.toml").write_text(f"{section}\n{found[1]}", encoding="utf-8")
            load_settings(tmp_path / "example.toml")


@pytest.fixture
def desk(request, page, tmp_path, monkeypatch):
    """A folder with the home and the files that the examples name."""
    home = request.getfixturevalue("chinese_sample_home" if "abbreviations" in page else "sample_home")
    shutil.copytree(home, tmp_path / "kb")
    shutil.copytree(home.with_name("crawl"), tmp_path / "crawl")
    document = json.loads(examples("docs/crawls.md", "json")[0])
    labelled = document | {"mentions": [span | {"entity": "Mercury (planet)"} for span in document["mentions"]]}
    files = {"news.jsonl": json_lines([labelled]), "documents.jsonl": json_lines([document | {"id": 17}])}
    files |= dict(zip(["companies.csv", "deny.csv"], examples("docs/own-entities.md", "csv"), strict=True))
    files |= {"names.txt": "北京大学\n", "test.tsv": "北京大学\t北大\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/crawls.md", "docs/evaluating.md", "docs/abbreviations.md"])
def test_the_commands_that_need_only_a_release_run(page, desk, capsys):
    lines = [words for words in command_lines(page) if words[0] in CHEAP and "://" not in " ".join(words)]
    assert lines
    for words in lines:
        assert main([word.removeprefix("/data/") for word in words]) == 0, words
        assert capsys.readouterr().out, words
        if words[0] == "link":
            assert "Mercury (planet)" in {row["entity"] for row in rows_of(desk / "linked/links")}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/evaluating.md", "docs/abbreviations.md"])
def test_the_python_examples_run(page, desk):
    names = {"home": "kb"}
    assert examples(page, "python")
    for example in examples(page, "python"):
        exec(example, names)


@pytest.mark.parametrize("page", ["docs/own-entities.md"])
def test_own_entities_are_published_and_then_rolled_back(page, desk, spark):
    first = Home.at("kb").current_release_id()
    assert main(next(command_lines(page))) == 0
    assert [link.own_id for link in Linker.load("kb").link("Phoenix Logistics ships by sea.", [(0, 17)])] == ["c1"]
    lines = [span for span in code_spans("docs/releases.md") if re.match(r"recolink releases .*--home", span)]
    assert len(lines) >= 4
    for line in lines:
        assert main(re.sub(r"\[\w+]", "", line).split()[1:]) == 0, line
    assert Home.at("kb").current_release_id() == first


def test_the_dataframe_example_runs(spark, sample_home):
    [example] = examples("docs/crawls.md", "python")
    row = ("https://example.org", "Monday", "Mercury is the closest planet to the Sun, inside the orbit of Venus.")
    names = {"pages": spark.createDataFrame([row], "url string, day string, body string")}
    exec(example.replace("s3a://bucket/kb", str(sample_home)), names)
    assert ("Monday", "Venus") in {(link.day, link.entity) for link in names["links"].collect()}


def test_the_notebook_example_names_a_command_and_its_settings(monkeypatch):
    parsed = []
    monkeypatch.setattr("recolink.cli.main", lambda words: parsed.append(make_parser().parse_args(words)) or 0)
    exec(examples("docs/clusters.md", "python")[0], {})
    assert ROOT / "conf" / Path(parsed[0].conf).name in CONFS


def test_the_alias_example_is_read(tmp_path):
    (tmp_path / "aliases.csv").write_text(examples("docs/building.md", "csv")[0], encoding="utf-8")
    assert list(map(tuple, read_aliases(Location.of(tmp_path / "aliases.csv")))) == [
        ("Big Apple", "New York City", 120)
    ]


def test_the_sample_chooses_the_senses_that_the_readme_shows(sample_home, chinese_sample_home):
    for line in examples("README.md", "")[0].splitlines():
        text = re.sub(r"\[([^]→]*?)(?: → [^]]*)?]", r"\1", line)
        printed = linked_text(text, Linker.load(sample_home if text.isascii() else chinese_sample_home).link(text))
        assert set(re.findall(r"\[[^]]* → [^]]*]", printed)) >= set(re.findall(r"\[[^]]* → [^]]*]", line)) != set()


def test_the_query_on_a_build_runs(spark, sample_home):
    [query] = examples("docs/tables.md", "sql")
    rows = spark.sql(query.format(build=Home.at(sample_home).latest_build().folder)).collect()
    assert {"Mercury (planet)", "Mercury (element)"} <= {row.title for row in rows}


def test_the_settings_page_is_current():
    page = subprocess.run(
        [sys.executable, "-X", "utf8", ROOT / "scripts/settings_page.py"], capture_output=True, check=True
    )
    assert (ROOT / "docs/settings.md").read_bytes() == page.stdout


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
