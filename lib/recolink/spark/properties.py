"""The Spark properties that recolink needs. The DAGs read them too, so this module does not import pyspark."""

import os
from pathlib import Path

from recolink.settings.spark import SparkSettings

DRIVER_MEMORY = "4g"
"""On one machine the driver is the executor too, and Spark's own 1g is too little."""
DEFAULTS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    # A table's log here has a few commits; Delta would read it with 50 tasks.
    "spark.databricks.delta.snapshotPartitions": "1",
    # Pages are wide rows: the default batch of 10,000 can take a gigabyte.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "4096",
    "spark.sql.parquet.columnarReaderBatchSize": "512",
    # A small cached table gets as few tasks as any other. This is Spark 3.5's default, and not Spark 4's.
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    "spark.ui.showConsoleProgress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}


def default_properties(master: str | None) -> dict[str, str]:
    """What holds unless the user or the platform says otherwise."""
    properties = dict(DEFAULTS)
    if is_local(master):
        properties |= {"spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)), "spark.ui.enabled": "false"}
    return properties | store_properties()


def store_properties() -> dict[str, str]:
    """pyarrow finds an S3-compatible store in AWS_ENDPOINT_URL. Hadoop and the executors must be told."""
    if not (endpoint := os.environ.get("AWS_ENDPOINT_URL")):
        return {}
    return {
        "spark.executorEnv.AWS_ENDPOINT_URL": endpoint,
        "spark.hadoop.fs.s3a.endpoint": endpoint,
        "spark.hadoop.fs.s3a.endpoint.region": os.environ.get("AWS_REGION", "us-east-1"),
        "spark.hadoop.fs.s3a.path.style.access": "true",
    }


def given_properties(settings: SparkSettings) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in settings.conf.items()
    }


def java_options(settings: SparkSettings) -> str:
    """For a driver that starts on this machine. The user's come last, and so outrank ours."""
    options = ["-XX:+UseParallelGC", *os.environ.get("RECOLINK_JAVA_OPTIONS", "").split()]
    if not settings.verbose:
        options.append(f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}")
    return " ".join([*options, str(settings.conf.get("spark.driver.extraJavaOptions", ""))]).strip()


def is_local(master: str | None) -> bool:
    return (master or "local").partition("[")[0] == "local"
