from pathlib import Path

import pytest

from recolink.errors import RecolinkError
from recolink.settings import load_settings

CONF = Path(__file__).parents[2] / "conf"


def load(tmp_path, text, encoding="utf-8"):
    file = tmp_path / "settings.toml"
    file.write_bytes(text.encode(encoding))
    return load_settings(file)


@pytest.mark.parametrize("file", sorted(CONF.glob("*.toml")), ids=lambda file: file.name)
def test_each_file_in_conf_loads_and_sets_something(file):
    assert load_settings(file) != load_settings()


def test_a_file_saved_on_windows_loads(tmp_path):
    assert load(tmp_path, "home = '知识库'\r\n\r\n[train]\r\nrounds = 2\r\n", "utf-8-sig").home == "知识库"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[train]\nround = 2", "train: unknown setting 'round'; did you mean 'rounds'"),
        ("[relaese]", "did you mean 'release'"),
        ("[train]\nrounds = 'many'", "train.rounds: Input should be a valid integer"),
        ("[fetch]\nwiki = 'en.wikipedia.org'", "fetch.wiki: 'en.wikipedia.org' is not .* such as enwiki"),
        ("[fetch]\nmirror = 'mirror.example'", "fetch.mirror: expected a URL"),
        pytest.param("home = " + "[" * 2000, "not TOML", id="nested"),
        ("home = ", "not TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(RecolinkError, match=f"settings.toml: .*{message}"):
        load(tmp_path, text)


def test_a_wiki_may_be_typed_with_capitals(tmp_path):
    assert load(tmp_path, "[fetch]\nwiki = 'EnWiki'").fetch.wiki == "enwiki"


def test_one_path_stands_for_a_list_of_one(tmp_path):
    assert load(tmp_path, "[source]\nwikipedia = 'dump.xml'").source.wikipedia == ["dump.xml"]


def test_spark_properties_need_no_quotes(tmp_path):
    assert load(tmp_path, "[spark.conf]\nspark.driver.memory = '8g'").spark.conf == {"spark.driver.memory": "8g"}


@pytest.mark.parametrize("name", ["fs.s3a.secret.key", "fs.s3a.session.token", "fs.azure.account.key.mine"])
def test_credentials_are_refused_without_being_shown(name):
    with pytest.raises(RecolinkError, match="would show") as refusal:
        load_settings(None, {f"spark.conf.spark.hadoop.{name}": "hunter2"})
    assert "hunter2" not in str(refusal.value)
