"""A fact as one text states it, in terms that another wording of the same fact shares."""

from dataclasses import dataclass

Atom = tuple[str, str]  # the least part of a fact, such as ("number", "3") or ("month", "mar")


@dataclass(frozen=True, slots=True)
class Mention:
    """Another text states this fact if its mentions together offer every atom of any one of the `forms`."""

    kind: str
    start: int
    end: int
    forms: tuple[tuple[Atom, ...], ...]
    firm: bool = True  # False where the words may mean something else: such a mention offers, and demands nothing
    unit: str = ""
    hinted: tuple[Atom, ...] = ()  # one more form, accepted but not offered

    def is_among(self, offered: frozenset[Atom]) -> bool:
        return any(map(offered.issuperset, self.forms)) or (bool(self.hinted) and offered.issuperset(self.hinted))
