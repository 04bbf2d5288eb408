"""From a text to a `Document`."""

from typing import Literal, get_args

from restyle.documents.document import Document
from restyle.documents.lengths import check_unbroken_runs
from restyle.documents.plain import plain_passages
from restyle.errors import RestyleError

Unit = Literal["sentence", "paragraph"]
UNITS: tuple[Unit, ...] = get_args(Unit)


def split(text: str, *, unit: str = "sentence", markdown: bool = False) -> Document:
    """Find the sentences or paragraphs of `text`, leaving out its layout and, with `markdown`, its structure."""
    if not isinstance(text, str):
        raise RestyleError(f"The text to rewrite must be a string, not {type(text).__name__}.")
    if unit not in UNITS:
        raise RestyleError(f"The unit is {unit!r}. Use 'sentence' or 'paragraph'.")
    check_unbroken_runs(text)
    by_sentence = unit == "sentence"
    if markdown:
        from restyle.documents.markdown import MarkdownDocument

        return MarkdownDocument(text, by_sentence)
    return Document(text, [slot for passage in plain_passages(text) for slot in passage.slots(by_sentence)])
