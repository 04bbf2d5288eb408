"""Checks on the texts that users pass in."""

from collections.abc import Iterable, Mapping

from restyle.errors import RestyleError


def check_text(text: object, number: int) -> None:
    if not isinstance(text, str):
        raise RestyleError(f"Text {number} is {text!r:.40}, not a string. Drop or convert it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise RestyleError(
            f"Text {number} holds {text[error.start]!a}, which is not a whole character. Give valid UTF-8 text."
        ) from None


def as_texts(texts: str | Iterable[str]) -> Iterable[str]:
    """Refuses what would iterate over its keys or column names."""
    if isinstance(texts, bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise RestyleError(f"Give a string, a list of strings or one column of a table, not {type(texts).__name__}.")
    return [texts] if isinstance(texts, str) else texts


def checked_texts(texts: str | Iterable[str]) -> list[str]:
    texts = list(as_texts(texts))
    for number, text in enumerate(texts, 1):
        check_text(text, number)
    return texts
