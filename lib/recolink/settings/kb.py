"""What the knowledge base's tables hold."""

from typing import Literal

from pydantic import Field

from recolink.settings.section import Section


class KbSettings(Section):
    """What the knowledge base's tables hold."""

    pageless_entities: bool | Literal["auto"] = "auto"
    """Whether a link target without a page is an entity. `auto`: only if most links have such a target."""
    candidates: int = Field(50, ge=1, le=64)
    """The most linked entities to keep for each name."""
    link_cap: int = Field(4096, ge=1)
    """The most in-links and out-links to keep for an entity. Overlaps of longer lists are estimated."""
    description_words: int = Field(100, ge=1)
    """The words to keep from an entity's page. Past 720,000 entities it falls, to a third at 7 million."""
    context_words: int = Field(400, ge=20)
    """The words to keep from around the links to a much-linked entity. Others keep fewer, most so in a huge dump."""
    gate_share: float = Field(0.002, ge=0, le=0.5)
    """The share of articles whose links no release counts, so that the gate can compare releases on them."""
