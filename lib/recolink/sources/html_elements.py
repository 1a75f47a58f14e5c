"""What HTML's parsing rules say of each element, as a table for `html_limits`."""

import numpy as np

from recolink.compiled import Array

BLOCK, FIRM, SCOPE, TABLE, TABLE_PART, FORMATTING, ENDS_ITS_LIKE, VOID, RAW, MERGED = (1 << bit for bit in range(10))
"""A block ends a paragraph. A firm one also holds a list item open, and a scope any element but a table's. Formatting
that is left open starts again after its block. Raw text holds no tags. A merged tag only adds attributes."""
FOREIGN = 1 << 10
"""What it holds is XML."""

KEY, NAME, TRAITS, STOPS = range(4)
"""The columns. Elements that end each other share a name. The search for an open one stops at those traits."""

SLOTS = 1024

_ELEMENTS = (
    ("address div", BLOCK, SCOPE),
    ("p", BLOCK | ENDS_ITS_LIKE, SCOPE),
    (
        """article aside blockquote center details dialog dir dl fieldset figcaption figure footer form header
        h1/h2/h3/h4/h5/h6 hgroup listing main menu nav noscript ol pre search section summary ul""",
        BLOCK | FIRM,
        SCOPE,
    ),
    ("li dd/dt", BLOCK | FIRM | ENDS_ITS_LIKE, FIRM),
    ("applet button marquee object select", BLOCK | FIRM | SCOPE, SCOPE),
    ("table template", BLOCK | FIRM | SCOPE | TABLE, TABLE),
    ("caption colgroup tbody/thead/tfoot td/th tr", BLOCK | FIRM | SCOPE | TABLE_PART | ENDS_ITS_LIKE, TABLE),
    ("b big code em font i s small strike strong tt u", FORMATTING, SCOPE),
    ("a nobr", FORMATTING | ENDS_ITS_LIKE, SCOPE),
    ("option", ENDS_ITS_LIKE, BLOCK),
    ("area base basefont br col embed frame head hr image img input keygen link meta param source track wbr", VOID, 0),
    ("iframe noembed noframes script style textarea title xmp", RAW, 0),
    ("math svg", FOREIGN, BLOCK),
    ("body html", VOID | MERGED, 0),
)


def name_key(name: str) -> int:
    """As `html_limits` computes it while reading."""
    key = 0
    for byte in name.encode():
        key = (key * 131 + byte) & 0xFFFFFFFFFFFF
    return key


def element_table() -> Array:
    """By open addressing. An empty row stands for any other element, such as `span`."""
    table = np.tile(np.array([0, 0, 0, BLOCK], np.int64), (SLOTS, 1))
    for names, traits, stops in _ELEMENTS:
        for keys in ([*map(name_key, alike.split("/"))] for alike in names.split()):
            for key in keys:
                slot = key % SLOTS
                while table[slot, KEY]:
                    slot = (slot + 1) % SLOTS
                table[slot] = key, keys[0], traits, stops
    return table
