"""The dumps that a knowledge base is built from."""

from recolink.settings.section import Section


class SourceSettings(Section):
    """The dumps that a knowledge base is built from."""

    wikipedia: list[str] = []
    """MediaWiki exports: files, folders or globs."""
    partial: bool = False
    """Build from the given parts of a Wikipedia dump, though others are missing."""
    baike: list[str] = []
    """Baidu Baike crawls: files, archives, folders or globs."""
    aliases: list[str] = []
    """Alias files: YAGO's `aida_means.tsv`, or `alias<TAB>entity[<TAB>count]`."""

    def input_paths(self) -> list[str]:
        return [*self.wikipedia, *self.baike, *self.aliases]
