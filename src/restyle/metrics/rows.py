"""The texts to score, checked: one prediction, source, target style and list of references per row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

from restyle.errors import RestyleError

MAX_CHARACTERS = 50_000

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Rows:
    """An input that was not given is None. A row may have no references."""

    predictions: list[str]
    sources: list[str] | None
    references: list[list[str]]
    targets: list[str] | None

    @classmethod
    def checked(cls, predictions: Any, sources: Any = None, references: Any = None, targets: Any = None) -> "Rows":
        predictions = _texts(predictions, "predictions")
        count = len(predictions)
        if not count:
            raise RestyleError("There are no predictions to score.")
        if sources is not None:
            sources = _texts(sources, "sources", count)
        if targets is not None:
            targets = _texts([targets] * count if isinstance(targets, str) else targets, "target_style", count)
            targets = [target.casefold() for target in targets]
        references = [[] for _ in predictions] if references is None else _references(references, count)
        if sources and _fit_better_transposed(references, sources):
            raise RestyleError(f"The references fit the sources only when transposed. {_ORIENTATION}")
        return cls(predictions, sources, references, targets)

    def __len__(self) -> int:
        return len(self.predictions)

    def with_texts(self, change: Callable[[str], str]) -> "Rows":
        return replace(
            self,
            predictions=list(map(change, self.predictions)),
            sources=self.sources and list(map(change, self.sources)),
            references=[list(map(change, row)) for row in self.references],
        )

    def question(self, row: int) -> tuple[str, str, list[str]]:
        """What a row asks of any system."""
        return (
            self.sources[row] if self.sources else "",
            self.targets[row] if self.targets else "",
            self.references[row],
        )


def is_copy(prediction: str, source: str) -> bool:
    return skeleton(prediction) == skeleton(source)


def skeleton(text: str) -> str:
    """Equal for texts that differ only in case, spacing or the shape of quotation marks."""
    return "".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).casefold().split())


_ORIENTATION = "Give one list of references per prediction; for one list per annotator, pass zip(*references)."


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise RestyleError(f"{name} must be a list, not a {type(values).__name__}.")
    return list(values)


def _texts(values: Any, name: str, count: int | None = None) -> list[str]:
    texts = _listed(values, name)
    if count is not None and len(texts) != count:
        raise RestyleError(f"There are {count} predictions but {len(texts)} {name}. Give one for each, in one order.")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise RestyleError(f"{name}[{index}] is a {type(text).__name__}. Give a string.")
        if len(text) > MAX_CHARACTERS:
            raise RestyleError(
                f"{name}[{index}] has {len(text):,} characters. Split it: the limit is {MAX_CHARACTERS:,}."
            )
        if _SURROGATE.search(text):
            raise RestyleError(f"{name}[{index}] holds half a character, as when an emoji is cut off. Remove it.")
    return [unicodedata.normalize("NFC", text).strip() for text in texts]


def _references(values: Any, count: int) -> list[list[str]]:
    """A lone string is one reference. A blank one is none: it would lower BLEU's reference length to nothing."""
    rows = _listed(values, "references")
    if len(rows) != count:
        raise RestyleError(f"There are {count} predictions but references for {len(rows)}. {_ORIENTATION}")
    rows = [[] if row is None else [row] if isinstance(row, str) else row for row in rows]
    return [[text for text in _texts(row, f"references[{index}]") if text] for index, row in enumerate(rows)]


def _fit_better_transposed(references: list[list[str]], sources: list[str]) -> bool:
    """With as many references as rows the shape cannot show the orientation, but the words can."""
    if len(references) < 2 or any(len(row) != len(references) for row in references):
        return False

    def shared_words(rows: Iterable[Iterable[str]]) -> list[int]:
        words = [set(source.casefold().split()) for source in sources]
        return [
            sum(len(own & set(text.casefold().split())) for text in row) for own, row in zip(words, rows, strict=True)
        ]

    given, transposed = shared_words(references), shared_words(zip(*references, strict=True))
    return all(after > before for before, after in zip(given, transposed, strict=True))
