"""Starting Spark."""

import os
import re
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from recolink.errors import RecolinkError
from recolink.settings.spark import SparkSettings
from recolink.spark.jars import delta_package, local_jars
from recolink.spark.properties import (
    DEFAULTS,
    DRIVER_MEMORY,
    default_properties,
    given_properties,
    is_local,
    java_options,
)

_STARTING = threading.Lock()


def spark_session(settings: SparkSettings) -> SparkSession:
    """The session that already runs, that of spark-submit, or a new one."""
    with _STARTING:
        with suppress(PySparkRuntimeError):
            return SparkSession.active()
        if "PYSPARK_GATEWAY_PORT" in os.environ:
            SparkContext._ensure_initialized()
            _require_delta(submitted=True)
            properties = _under_submit(settings)
        else:
            properties = _for_launch(settings)
            _launch(properties, settings.verbose)
            _require_delta(submitted=False)
        spark = SparkSession.builder.config(map=dict(properties)).getOrCreate()
        if not settings.verbose:
            spark.sparkContext.setLogLevel("OFF")
        return spark


def slots(spark: SparkSession) -> int:
    """How many tasks run at once."""
    return spark.sparkContext.defaultParallelism


def _launch(properties: dict[str, str], verbose: bool) -> None:
    """Java and XGBoost write notices to the JVM's standard error, past any logger. It matters only if no JVM starts."""
    if SparkContext._gateway:  # That of a session that was stopped.
        return
    conf = SparkConf().setAll(list(properties.items()))
    with tempfile.TemporaryFile() as said:
        try:
            SparkContext._ensure_initialized(gateway=launch_gateway(conf, {} if verbose else {"stderr": said}))
        except PySparkRuntimeError:
            said.seek(0)
            lines = said.read().decode(errors="replace").splitlines()
            cause = " ".join(line.strip() for line in lines if not re.match(r"WARNING|\s+at |\s+\.\.\.", line))
            raise RecolinkError(f"Spark did not start (it needs Java 17 or later): {cause[:500]}") from None


def _require_delta(submitted: bool) -> None:
    loader = SparkContext._jvm.Thread.currentThread().getContextClassLoader()  # type: ignore[union-attr]
    try:
        loader.loadClass(DEFAULTS["spark.sql.extensions"])
    except Py4JJavaError:
        advice = f"give spark-submit --packages {delta_package()}" if submitted else "correct or unset spark.jars"
        raise RecolinkError(f"Spark was started without Delta: {advice}") from None


def _under_submit(settings: SparkSettings) -> dict[str, str]:
    """What spark-submit was given outranks both the settings and our defaults."""
    given = SparkConf()
    ours = default_properties(given.get("spark.master")) | given_properties(settings)
    return {name: value for name, value in ours.items() if not given.contains(name)}


def _for_launch(settings: SparkSettings) -> dict[str, str]:
    """With what only a JVM that has not started yet can take."""
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    if not shutil.which(java):
        raise RecolinkError(f"{java}: not found; Spark needs Java 17 or later, on PATH or in JAVA_HOME")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("PYSPARK_DRIVER_PYTHON", sys.executable)  # Spark's scripts find pyspark's folder with it.
    if not os.environ.get("LC_ALL", "").lower().endswith(("utf-8", "utf8")):
        os.environ["LC_ALL"] = "C.UTF-8"  # Java takes the encoding of file names from the locale.
    properties = {
        "spark.app.name": "recolink",
        "spark.driver.memory": DRIVER_MEMORY,
        **default_properties(settings.master),
    }
    if settings.master:
        properties["spark.master"] = settings.master
    if is_local(settings.master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    # On one machine, spark.jars would only copy each jar at every start.
    name, separator = ("spark.driver.extraClassPath", os.pathsep) if is_local(settings.master) else ("spark.jars", ",")
    given = given_properties(settings) | {"spark.driver.extraJavaOptions": java_options(settings)}
    if jars := separator.join(filter(None, [*local_jars(settings), given.get(name)])):
        given[name] = jars
    return properties | given
