"""The settings of one call, and how they turn texts into documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real

from restyle.documents import Document, split
from restyle.errors import RestyleError
from restyle.texts import check_text

MAX_STRENGTH = 10


@dataclass(frozen=True, slots=True)
class Options:
    strength: float = 1.0
    unit: str = "sentence"
    markdown: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.strength, Real) or not 0 <= self.strength <= MAX_STRENGTH:
            raise RestyleError(f"strength must be a number from 0 to {MAX_STRENGTH}, not {self.strength!r}.")
        split("", unit=self.unit)

    def documents(self, texts: Iterable[str]) -> Iterator[Document]:
        for number, text in enumerate(texts, 1):
            check_text(text, number)
            try:
                yield split(text, unit=self.unit, markdown=self.markdown) if self.strength else Document(text, [])
            except RestyleError as error:
                raise RestyleError(f"Text {number}: {error}") from error

    def count_pieces(self, texts: Iterable[str]) -> int:
        """Reads everything, so bad input is refused before any of the work is done."""
        return sum(len(document.pieces) for document in self.documents(texts))
