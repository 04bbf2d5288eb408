"""House rules: terms to keep, words to avoid and terms to replace."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.guards.literals import Span, blanked, find_literals, find_protected
from restyle.guards.terms import Key, Terms, term_key

_MAX_PASSES = 8
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s|\n)[\s\"'“‘(*_#>-]*$")
_HYPHEN_BEFORE, _HYPHEN_AFTER = re.compile(r"(?<=\w-)"), re.compile(r"-\w")


@dataclass(frozen=True)
class HouseRules:
    """Terms match as whole words, whatever their case. A `keep` term is exempt from the other two rules."""

    keep: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    replace: tuple[tuple[str, str], ...] = ()  # (old, new)

    def __post_init__(self) -> None:
        for name in ("keep", "avoid"):
            terms = (_term(term, name) for term in _items(getattr(self, name), name))
            object.__setattr__(self, name, tuple(dict.fromkeys(terms)))
        pairs = self.replace.items() if isinstance(self.replace, Mapping) else _items(self.replace, "replace")
        object.__setattr__(self, "replace", tuple(dict.fromkeys(map(_pair, pairs))))
        self._refuse_contradictions()

    def __bool__(self) -> bool:
        return bool(self.keep or self.avoid or self.replace)

    def __hash__(self) -> int:
        return hash((self.keep[:8], self.avoid[:8], self.replace[:8]))  # a cache key on every call, so not every term

    def to_dict(self) -> dict[str, Any]:
        return {"keep": list(self.keep), "avoid": list(self.avoid), "replace": [list(pair) for pair in self.replace]}

    @classmethod
    def from_dict(cls, rules: Mapping[str, Any]) -> "HouseRules":
        if not isinstance(rules, Mapping):
            raise RestyleError(f"House rules are a mapping of keep, avoid and replace, not a {type(rules).__name__}.")
        for name in rules:
            if name not in ("keep", "avoid", "replace"):
                raise RestyleError(f"{name!r} is not a house rule. The rules are keep, avoid and replace.")
        return cls(**rules)

    @classmethod
    def from_table(cls, path: str | Path) -> "HouseRules":
        """Read a sheet with any of the columns keep, avoid, replace and with, or with the columns rule, term, with."""
        from restyle.guards.rule_sheets import read_rules

        rules = read_rules(path)
        try:
            return cls.from_dict(rules)
        except RestyleError as error:
            raise RestyleError(f"{path}: {error}") from None

    def apply(self, text: str, protected: Collection[str] = ()) -> str:
        """Make the replacements, keeping capitalisation, never inside a literal, a kept term or `protected`."""
        for _ in range(_MAX_PASSES if self.replace else 0):  # a replacement and its neighbour can form another term
            text, before = self._replaced(text, protected), text
            if text == before:
                break
        return text

    def find_kept(self, text: str) -> list[Span]:
        """Each (term, start, end)."""
        return list(self._kept.find(text))

    def find_avoided(self, text: str, protected: Collection[str] = ()) -> list[str]:
        """The `avoid` words in the text's prose."""
        return [term for term, _, _ in self._avoided.find(self._prose(text, protected))] if self.avoid else []

    def find_unwanted(self, text: str) -> list[Span]:
        """Where the text has a term to avoid or to replace."""
        return list(self._unwanted.find(self._prose(text))) if self.avoid or self.replace else []

    @cached_property
    def _unwanted(self) -> Terms:
        return Terms([*self.avoid, *(old for old, new in self.replace if term_key(old) != term_key(new))])

    @cached_property
    def _kept(self) -> Terms:
        return Terms(self.keep)

    @cached_property
    def _avoided(self) -> Terms:
        return Terms(self.avoid)

    @cached_property
    def _replaceable(self) -> Terms:
        """The new terms are found too, and left alone, so that "Acme" -> "Acme Ltd" is made only once."""
        return Terms([*self._new_terms.values(), *self._new_terms])

    @cached_property
    def _new_terms(self) -> dict[str, str]:
        return dict(self.replace)

    def _prose(self, text: str, protected: Collection[str] = ()) -> str:
        return blanked(text, [*find_literals(text), *find_protected(text, protected), *self.find_kept(text)])

    def _replaced(self, text: str, protected: Collection[str]) -> str:
        pieces, position = [], 0
        for old, start, end in self._replaceable.find(self._prose(text, protected)):
            if old in self._new_terms and not (_HYPHEN_BEFORE.match(text, start) or _HYPHEN_AFTER.match(text, end)):
                opens_sentence = bool(_SENTENCE_START.search(text, max(0, start - 12), start))
                pieces += [text[position:start], _cased(self._new_terms[old], old, text[start:end], opens_sentence)]
                position = end
        return "".join(pieces) + text[position:]

    def _refuse_contradictions(self) -> None:
        kept = set(map(term_key, self.keep))
        for verb, terms in (("avoided", self.avoid), ("replaced", self._new_terms)):
            for term in terms:
                if term_key(term) in kept:
                    raise RestyleError(f"{term!r} is to be both kept and {verb}. Remove one of the two rules.")
        old_terms = Terms(self._new_terms)
        chosen: dict[Key, str] = {}
        for old, new in self.replace:
            if (other := chosen.setdefault(term_key(old), new)) != new:
                raise RestyleError(f"{old!r} is to be replaced with both {other!r} and {new!r}. Choose one.")
            if avoided := self.find_avoided(new):
                raise RestyleError(f"{old!r} is to become {new!r}, but {avoided[0]!r} is to be avoided. Change one.")
        for old, new in self.replace:
            for term, _, _ in old_terms.find(self._prose(new)):
                if chosen[term_key(term)] != new and term_key(chosen[term_key(term)]) != term_key(term):
                    raise RestyleError(
                        f"{old!r} is to become {new!r}, but {term!r} is itself to be replaced. Give the final wording."
                    )


def _items(values: Any, rule: str) -> Iterable[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise RestyleError(f"The {rule} rule takes a list, not {values!r}.")
    return sorted(values, key=repr) if isinstance(values, set | frozenset) else values


def _term(term: Any, rule: str) -> str:
    if not isinstance(term, str) or not term.strip():
        raise RestyleError(f"The {rule} rule holds {term!r}. Each term must be text, and not empty.")
    return " ".join(term.split())


def _pair(pair: Any) -> tuple[str, str]:
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise RestyleError(f"The replace rule holds {pair!r}. Each entry must be a pair, (old, new).")
    return _term(pair[0], "replace"), _term(pair[1], "replace")


def _cased(new: str, old: str, found: str, opens_sentence: bool) -> str:
    """`new` with the capitals that `found` has and its rule lacks. A term with capitals of its own is left as it is."""
    if not new.split()[0].islower() or any(find_literals(new)):
        return new
    if found.isupper() and len(found) > 1 and not old.isupper():
        return new.upper()
    if found.istitle() and " " in found and old.islower():
        return " ".join(word[0].upper() + word[1:] for word in new.split())
    if found[0].isupper() and (opens_sentence or not old[0].isupper()):
        return new[0].upper() + new[1:]
    return new


NO_RULES = HouseRules()
