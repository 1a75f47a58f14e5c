"""The WNED form: one XML file of annotations, beside a folder `RawText` with a file for each document."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.gold.annotations import AnnotatedDocument, Annotation, annotate, title_of

TEXT_FOLDER = "RawText"


def read_wned(file: str, content: str, texts: Mapping[str, bytes]) -> Iterator[AnnotatedDocument | Reject]:
    """`texts` is by file name. A document that is listed twice gets the annotations of both."""
    if "<!ENTITY" in content:
        raise RecolinkError(f"{file}: defines XML entities, which are not expanded")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except ElementTree.ParseError as error:
        raise RecolinkError(f"{file}: damaged XML ({error})") from None
    listed: dict[str, list[ElementTree.Element]] = defaultdict(list)
    for document in root.iter("document"):
        listed[_composed(document.get("docName", ""))] += document.findall("annotation")
    if not listed:
        yield Reject(file, "", "not a gold file", "XML without <document> elements")
    elif not texts:
        raise RecolinkError(f"{file}: the folder {TEXT_FOLDER} with its texts is not beside it")
    texts = {_composed(name): text for name, text in texts.items()}
    for name, elements in listed.items():
        try:
            yield from _document(file, name, texts[name].decode("utf-8-sig"), elements)
        except KeyError:
            yield Reject(file, name, f"no text in {TEXT_FOLDER}")
        except UnicodeDecodeError:
            yield Reject(file, name, "not UTF-8")


def _document(
    file: str, name: str, text: str, elements: list[ElementTree.Element]
) -> Iterator[AnnotatedDocument | Reject]:
    annotations = []
    for element in elements:
        mention = element.findtext("mention")
        try:
            start, length = (int(element.findtext(tag, "")) for tag in ("offset", "length"))
        except ValueError:
            yield Reject(file, name, "offsets are not whole numbers", mention or "")
            continue
        annotations.append(Annotation(start, start + length, title_of(element.findtext("wikiName")), mention))

    def fit(form: str) -> int:
        return sum(form.startswith(annotation.mention or "", annotation.start) for annotation in annotations)

    # A checkout on Windows changes the line ends under the offsets, and some editors take accents apart.
    text = max(text, plain := text.replace("\r\n", "\n"), _composed(plain), key=fit)
    yield from annotate(AnnotatedDocument(name, text, [], []), annotations, file, name)


def _composed(name: str) -> str:
    """macOS takes the accents of file names apart."""
    return unicodedata.normalize("NFC", name)
