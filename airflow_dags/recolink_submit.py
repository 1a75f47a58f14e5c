"""How a job reaches Spark. Replace `submit` to use your platform's operator."""

import os
from pathlib import Path
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import BaseOperator, literal

from recolink.spark.jars import packages
from recolink.spark.properties import DEFAULTS, DRIVER_MEMORY, given_properties, java_options, store_properties
from recolink_confs import Conf

JOBS = Path(os.environ.get("RECOLINK_JOBS") or Path(__file__).resolve().parents[1] / "jobs")


def submit(task_id: str, job: str, arguments: list[Any], conf: Conf) -> BaseOperator:
    """A task that runs `jobs/<job>.py --conf <file> <arguments>`. An argument may be another task's result."""
    spark, options = conf.settings.spark, conf.settings.schedule.submit
    properties, given = store_properties(), given_properties(spark)
    if spark.jars != []:  # Otherwise the platform supplies Delta, and sets it up in its own way.
        properties |= DEFAULTS | {"spark.driver.memory": DRIVER_MEMORY}
    if options.get("deploy_mode") == "cluster":  # The driver runs elsewhere, and finds the file in its own folder.
        conf_argument, files = conf.file.name, str(conf.file)
    else:
        conf_argument, files = str(conf.file), None
        given["spark.driver.extraJavaOptions"] = java_options(spark)
    # Airflow would read `{{` in a path as a template.
    ours: dict[str, Any] = {
        "application": literal(str(JOBS / f"{job}.py")),
        "application_args": ["--conf", literal(conf_argument), *arguments],
        "conf": literal(properties | given),
        "files": literal(files),
        "jars": literal(",".join(spark.jars or []) or None),
        "packages": ",".join(packages(spark)) or None,
        "repositories": ",".join(spark.repositories) or None,
        "name": f"recolink-{task_id}",
    }
    return SparkSubmitOperator(task_id=task_id, **(ours | options))
