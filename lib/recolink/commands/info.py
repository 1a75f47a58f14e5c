"""`recolink info`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from recolink.commands.options import Commands, add_command
from recolink.errors import RecolinkError
from recolink.release.home import Home
from recolink.release.manifest import Manifest
from recolink.settings import Settings

if TYPE_CHECKING:
    from recolink.linking.linker import Linker

_SHOWN = 12


def register(commands: Commands) -> None:
    parser = add_command(commands, "info", info, "--home kb --name Mercury")
    parser.add_argument("--name", help="list the entities that a name may stand for")
    parser.add_argument("--entity", help="describe an entity, given by title, redirect, QID or own id")
    parser.add_argument("--release", metavar="ID", help="default: the current one")


def info(settings: Settings, arguments: argparse.Namespace) -> None:
    """Show what a home holds, or look up a name or an entity."""
    from recolink.linking.linker import Linker
    from recolink.render.terminal import table

    home = Home.at(settings.home)
    if arguments.name is None and arguments.entity is None:
        print(table(list(_home_rows(home, arguments.release))))
        return
    linker = Linker(home.release(arguments.release))
    if arguments.name is not None:
        print(table(_name_rows(linker, arguments.name), right=(1, 2)))
    if arguments.entity is not None:
        print("\n" * (arguments.name is not None) + table(list(_entity_rows(linker, arguments.entity))))


def _home_rows(home: Home, release_id: str | None) -> Iterator[tuple[str, Any]]:
    from recolink.abbreviation.model import FOLDER

    builds = home.builds()
    release_id, abbreviator = release_id or home.current_release_id(), home.folder / FOLDER
    if not (builds or release_id or abbreviator.exists()):
        raise RecolinkError(f"{home.folder}: no knowledge base here; run `recolink build-kb` first")
    yield "home", home.folder
    if release_id:
        yield from _release_rows(Manifest.read(home.release(release_id)), release_id == home.current_release_id())
        yield "releases", f"{len(home.release_ids())} (`recolink releases` lists them)"
    else:
        yield "release", "none yet; `recolink train` makes one from a finished build"
    if abbreviator.exists():
        yield "abbreviator", abbreviator
    for build in builds:
        finished = ", ".join(build.finish_times()) or "no stage"
        yield "build", f"{build.id}{' (latest)' * (build.id == home.latest_build_id())}: finished {finished}"


def _release_rows(manifest: Manifest, is_current: bool) -> Iterator[tuple[str, Any]]:
    yield "release", f"{manifest.id}{' (current)' * is_current}, made {manifest.created} from build {manifest.build}"
    yield "dump", f"{manifest.language}, {manifest.dump_date}, files: {len(manifest.inputs):,}"
    yield "entities", f"{manifest.entities:,}; {manifest.pages:,} with a page, {manifest.qid_share:.0%} with a QID"
    yield "names", f"{manifest.names:,}, with their short forms"
    yield "links", f"{manifest.links:,}"
    yield "model", f"{manifest.model}; global rounds: {manifest.rounds}"
    if manifest.ablations:
        yield "ablations", ", ".join(manifest.ablations)
    for name, label in (("entities", "own entities"), ("deny", "deny list")):
        if paths := manifest.settings.get("own", {}).get(name):
            yield label, ", ".join(paths)
    yield "size", f"{sum(manifest.files.values()) / 1e6:,.1f} MB"


def _name_rows(linker: Linker, name: str) -> list[tuple[str, ...]]:
    """What linking would consider, so shortened and loose forms too."""
    listed = {candidate.entity: candidate for candidate in linker.candidates(name)}
    ranked = linker.explain(name, [(0, len(name))])[0].candidates if name.strip() else []
    rows = [
        (c.entity, f"{c.links:,.1f}", f"{c.prior:.3f}", "generated abbreviation" * c.generated) for c in listed.values()
    ]
    rows += [(c.entity, "–", "–", "by another form of the name") for c in ranked if c.entity not in listed]
    if not rows:
        raise RecolinkError(f"release {linker.release_id} has no entity under the name '{name}'")
    return [("entity", "links", "prior", ""), *rows]


def _entity_rows(linker: Linker, wanted: str) -> Iterator[tuple[str, Any]]:
    from recolink.release.knowledge_base import ENTITY_TYPES
    from recolink.release.lookup import find_entity, most_linked

    entities, entity = linker.kb.entities, find_entity(linker.folder, wanted)
    if entity is None:
        hint = "; --name lists those that go by it" * bool(linker.candidates(wanted))
        raise RecolinkError(f"release {linker.release_id} has no entity '{wanted}'{hint}")
    for label, column in (("entity", "title"), ("QID", "qid"), ("own id", "own_id")):
        yield from ((label, value) for value in entities.strings(column, entity) if value)
    if linker.denial.has(entity)[0]:
        yield "denied", "it is never an answer"
    row = int(entity[0])
    yield "type", ENTITY_TYPES[entities.type[row]]
    yield "page", f"id {entities.page_id[row]}" if entities.page_id[row] else "none"
    yield "links to it", f"{entities.link_count[row]:,}"
    for label, lists in (("linked from", entities.in_links), ("links to", entities.out_links)):
        titles = entities.strings("title", most_linked(entities, lists, row, _SHOWN))
        more = int(lists.size[row]) - len(titles)
        yield label, "; ".join(titles) + f"; and {more:,} more" * (more > 0) or "nothing"
