"""Chinese has no capitals to show its names, so the parts of speech in jieba's dictionary stand in for them."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from recolink.compiled import Array
from recolink.text.tokens import KEY_TO_WORD, VOCABULARY, name_keys

_UNKNOWN, _ORDINARY, _DOUBTFUL, _PROPER = 128, 20, 160, 250


def proper_shares() -> Array:
    """For each word hash, how likely the word is a proper noun, from 0 to 255."""
    lines = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text("utf-8").splitlines()
    entries = sorted((int(count), word, tag) for word, count, tag in map(str.split, lines))
    hashes = name_keys([word for _, word, _ in entries]) >> KEY_TO_WORD  # Where they collide, the commonest is last.
    shares = np.full(VOCABULARY, _UNKNOWN, np.uint8)
    shares[hashes] = [_share(word, tag) for _, word, tag in entries]
    return shares


def _share(word: str, tag: str) -> int:
    if tag in ("ns", "nt") or (tag.startswith("nr") and len(word) > 2):
        return _PROPER
    # Many ordinary words of two characters are tagged as people.
    return _DOUBTFUL if tag.startswith(("nr", "nz", "j")) else _ORDINARY
