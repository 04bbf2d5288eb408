# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""A phrase-structure tree and its Penn Treebank notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .errors import RestyleError

ROOT = "ROOT"
MAX_DEPTH = 200

_PIECE = re.compile(r"[()]|[^\s()]+")
_FUNCTION_TAGS = re.compile(r"(?<=[A-Z])[-=].+")
_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


@dataclass(frozen=True, slots=True)
class Tree:
    """A phrase with children, or a part-of-speech tag with its word."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str | None = None

    def leaves(self) -> list["Tree"]:
        return [self] if self.word is not None else [leaf for child in self.children for leaf in child.leaves()]

    def linearize(self) -> list[str]:
        """The tree without its words, as tokens: ["(NP", "DT", "NN", ")"]."""
        if self.word is not None:
            return [self.label]
        return [f"({self.label}", *(token for child in self.children for token in child.linearize()), ")"]

    def spans(self, start: int = 0) -> Iterator[tuple[str, int, int]]:
        """Each phrase's label, first word and one past its last word."""
        if self.word is not None:
            return
        end = start
        for child in self.children:
            yield from child.spans(end)
            end += len(child.leaves())
        yield self.label, start, end

    def __str__(self) -> str:
        if self.word is not None:
            return f"({self.label} {self.word.translate(str.maketrans(_ESCAPES))})"
        return f"({' '.join([self.label, *map(str, self.children)])})"


def read_trees(text: str) -> list[Tree]:
    """Every bracketed tree in `text`, each under ROOT, without function tags (NP-SBJ) or empty elements."""
    trees = []
    opened: list[list[str | Tree | None]] = []
    for match in _PIECE.finditer(text):
        piece = match.group()
        if piece == "(" and len(opened) < MAX_DEPTH:
            opened.append([])
        elif piece == "(" or not opened:
            problem = f"nests more than {MAX_DEPTH} deep" if opened else f"has '{piece}' outside any bracket"
            raise _malformed(problem, text, match.start())
        elif piece != ")":
            opened[-1].append(piece)
        else:
            parts = opened.pop()
            if any(isinstance(part, str) for part in parts[1:]) and list(map(type, parts)) != [str, str]:
                raise _malformed("has a word without a tag of its own", text, match.start())
            if opened:
                opened[-1].append(_node(parts))
            else:
                trees.append(_under_root(_node(parts)))
    if opened:
        raise _malformed("ends with a bracket still open", text, len(text))
    return trees


def _node(parts: list[str | Tree | None]) -> Tree | None:
    """None for a bracket that holds no real word."""
    label = parts[0] if parts and isinstance(parts[0], str) else ROOT
    if len(parts) == 2 and isinstance(word := parts[1], str):
        for bracket, escape in _ESCAPES.items():
            word = word.replace(escape, bracket)
        return None if label == "-NONE-" else Tree(label, word=word)
    children = tuple(part for part in parts if isinstance(part, Tree))
    return Tree(_FUNCTION_TAGS.sub("", label), children) if children else None


def _under_root(tree: Tree | None) -> Tree:
    if tree is None:
        return Tree(ROOT)
    return Tree(ROOT, tree.children if tree.label in (ROOT, "TOP") else (tree,))


def _malformed(problem: str, text: str, position: int) -> RestyleError:
    line = text.count("\n", 0, position) + 1
    return RestyleError(f"The parse {problem}, on line {line}. Write it like (S (NP (PRP It)) (VP (VBZ works))).")
