"""The `recolink` command."""

import argparse
import io
import logging
import os
import select
import sys
from collections.abc import Sequence

from recolink.commands import abbreviate, build, evaluate, explain, fetch, info, link, releases, sample
from recolink.commands.failures import one_line
from recolink.commands.options import settings_of
from recolink.version import VERSION


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="recolink", description="Build an entity linker, and link text with it.")
    parser.add_argument("--version", action="version", version=f"recolink {VERSION}")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (sample, build, link, evaluate, explain, info, releases, fetch, abbreviate):
        module.register(subcommands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = make_parser().parse_args(argv)
    log = logging.getLogger("recolink")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    verbose = False
    try:
        settings = settings_of(arguments)
        verbose = settings.spark.verbose
        logging.getLogger("py4j").setLevel(logging.NOTSET if verbose else logging.CRITICAL)
        arguments.handler(settings, arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, BrokenPipeError) and _has_no_reader(sys.stdout.fileno()):  # As after `| head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at its exit.
            return 141
        if verbose or (line := one_line(error)) is None:
            raise
        print(f"recolink: {line}", file=sys.stderr)
        return 1
    return 0


def _has_no_reader(descriptor: int) -> bool:
    watched = select.poll()
    watched.register(descriptor, select.POLLERR)
    return bool(watched.poll(0))
