"""What a release keeps of the user's lists beside the entities: the deny list, the rejects and the counts."""

import logging

from recolink.linking.denial import write_denial
from recolink.records import rejects_as_json_lines
from recolink.sources.gold import describe_rejects
from recolink.storage import Location
from recolink.tables.own_list import OwnList

log = logging.getLogger(__name__)

OWN_COUNTS, _REJECTS = "own.json", "own_rejects.jsonl"


def write_own_record(own: OwnList, folder: Location) -> None:
    write_denial(folder, own.denied_names, own.denied_entities)
    if own.rejects:
        (folder / _REJECTS).write_bytes(rejects_as_json_lines(own.rejects))
        log.warning("own: %s. All are in %s", describe_rejects(own.rejects), folder / _REJECTS)
    if namesakes := [placed.own.name for placed in own.new if placed.title != placed.own.name]:
        advice = "where it is the same entity, say so in same_as"
        log.info("own: %d named like another entity, such as %s; %s", len(namesakes), namesakes[0], advice)
    counts = {
        "own_entities": len(own.new),
        "own_same_as": len(own.placed) - len(own.new),
        "own_rejects": len(own.rejects),
        "denied_names": len(own.denied_names),
        "denied_entities": len(own.denied_entities),
    }
    (folder / OWN_COUNTS).write_json({name: count for name, count in counts.items() if count})
