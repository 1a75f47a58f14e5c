"""The one line that tells a user why a command failed."""

import re
import traceback

from recolink.errors import RecolinkError

_WORKER_ERROR = re.compile(r"^(?:[\w.]*RecolinkError|OSError|MemoryError): (.+)", re.MULTILINE)
_JAVA_ERROR = re.compile(r"^(?:Caused by: |: )?[\w.$]+(?:Exception|Error): (.+)", re.MULTILINE)


def one_line(error: Exception) -> str | None:
    """The cause of a failure that is not a bug of ours. Spark hands it over inside a trace."""
    if _lost_the_jvm(error):
        return "Spark's JVM stopped, by a crash or for lack of memory; run the command again to resume"
    if isinstance(error, RecolinkError | OSError):
        return " ".join(str(error).splitlines())
    if type(error).__module__.partition(".")[0] not in ("pyspark", "py4j", "delta"):
        return None
    trace = str(error)
    if causes := _WORKER_ERROR.findall(trace):
        return causes[-1]
    cause = (_JAVA_ERROR.findall(trace) or [trace.strip().partition("\n")[0]])[-1]
    return f"Spark failed: {cause} (--verbose shows the trace)"


def _lost_the_jvm(error: Exception) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    in_py4j = frame.f_globals["__name__"].startswith("py4j.")
    unanswered = isinstance(error, ConnectionError) or type(error).__name__ == "Py4JNetworkError"
    return in_py4j and (unanswered or re.fullmatch(r"An error occurred while calling \S+", str(error)) is not None)
