import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from recolink.cli import main, make_parser
from recolink.pipeline import all_stages
from recolink.sample import write_sample
from recolink.settings import Settings

COMMANDS = make_parser()._subparsers._group_actions[0].choices


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_that_parses(name):
    _, *arguments = shlex.split(COMMANDS[name].epilog.splitlines()[1])
    assert make_parser().parse_args(arguments).handler is COMMANDS[name].get_default("handler")


def test_help_loads_no_heavy_library():
    code = "import sys, recolink.cli as c; c.make_parser(); print(*{'pyspark', 'numba', 'xgboost'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_there_is_a_job_for_each_stage():
    scripts = {file.stem for file in (Path(__file__).parents[1] / "jobs").glob("*.py")}
    assert scripts == {stage.job for stage in all_stages(Settings())} | {"link", "run"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train", "no home"),
        ("train --home kb", "run `recolink build-kb` first"),
        ("releases --home kb", "no release here"),
        ("build-kb --home kb", "no dump"),
        ("build-kb --home kb --wikipedia gone.xml", "gone.xml: no such file"),
        ("run --conf gone.toml", "gone.toml: No such file"),
        ("run --set rounds", "expected NAME=VALUE"),
        ("run --set home=kb --set home.folder=kb", "has none below it"),
        ("info --home dbfs://kb", "not a store that pyarrow can use"),
        ("info --home kb --release gone", "gone: no such release"),
        ("build-kb --home a.xml --wikipedia a.xml", "is a file, where a folder is needed"),
        ("stage rank --home kb", "rank --round 0"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xml").touch()
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_machine_without_java_gets_one_line(tmp_path):
    command = [sys.executable, "-m", "recolink", "build-kb", "--conf", write_sample(tmp_path, "english")]
    done = subprocess.run(command, env=os.environ | {"JAVA_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Spark needs Java 17" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [("spark.conf.spark.driver.memory=lots", "Invalid maximum heap size"), ("spark.jars=[]", "without Delta")],
)
def test_a_jvm_that_is_of_no_use_gets_one_line_and_adds_none(setting, message, tmp_path):
    command = [sys.executable, "-m", "recolink", "build-kb", "--conf", write_sample(tmp_path, "english")]
    _started, line = subprocess.run([*command, "--set", setting], capture_output=True, text=True).stderr.splitlines()
    assert line.startswith("recolink: ") and message in line


def test_output_that_nobody_reads_ends_the_command_quietly(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "recolink", "sample", "--files-only", "--folder", tmp_path]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_jvm_that_is_gone_gets_one_line(monkeypatch, capsys):
    from py4j.clientserver import JavaClient, JavaParameters, PythonParameters
    from py4j.java_gateway import GatewayProperty

    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        client = JavaClient(
            JavaParameters(port=silent.getsockname()[1]), PythonParameters(), GatewayProperty(False, None)
        )
        monkeypatch.setattr("recolink.cli.settings_of", lambda _: client.send_command("c\n"))
        assert main(["train"]) == 1
    assert "Spark's JVM stopped" in capsys.readouterr().err
