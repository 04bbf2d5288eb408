# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""Penn-style phrases from a dependency parse with spaCy's English labels: each head projects one phrase."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .parsing import DEFAULT_PIPELINE, load_pipeline
from .tree import ROOT, Tree

if TYPE_CHECKING:
    from spacy.tokens import Doc

_MAX_DEPTH = 30  # deeper dependents are attached flat
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"}
_AUXILIARIES = {"aux", "auxpass"}
_BARE = {"det", "predet", "case", "cc", "preconj", "punct", "mark", "neg", "quantmod", "compound", *_AUXILIARIES}
_BARE_BEFORE_A_HEAD = {"amod", "nummod", "nmod", "advmod"}
_JOINERS = {"cc", "punct", "preconj"}
_WH_TAGS = {"WDT", "WP", "WP$", "WRB"}
_PHRASE_OF_TAG = {"JJ": "ADJP", "AF": "ADJP", "RB": "ADVP", "WR": "ADVP", "RP": "PRT", "UH": "INTJ", "IN": "PP"}


@dataclass(slots=True)
class _Word:
    leaf: Tree
    relation: str
    follows_its_head: bool
    left: list["_Word"] = field(default_factory=list)
    right: list["_Word"] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.leaf.label

    @property
    def has_subject(self) -> bool:
        return any(word.relation in _SUBJECTS for word in self.left + self.right)


def parse(texts: Iterable[str], pipeline: str | os.PathLike[str] = DEFAULT_PIPELINE) -> Iterator[Tree]:
    """One tree per text: ROOT over its sentences."""
    return map(phrase_tree, load_pipeline(pipeline).pipe((" ".join(text.split()) for text in texts), batch_size=256))


def phrase_tree(doc: "Doc") -> Tree:
    """The tree of a tagged and parsed text. Its leaves are the text's tokens, in order."""
    words = [_Word(Tree(token.tag_ or "XX", word=token.text), token.dep_, token.head.i < token.i) for token in doc]
    roots: list[_Word] = []
    for index, head in enumerate(_nesting_heads([token.head.i for token in doc])):
        (roots if head == index else words[head].left if index < head else words[head].right).append(words[index])
    return Tree(ROOT, tuple(_phrase(root, 0) for root in roots))


def _nesting_heads(heads: list[int]) -> list[int]:
    """Brackets cannot cross, so an arc that passes over a word outside its head's subtree moves up a level."""

    def descends(word: int, ancestor: int) -> bool:
        while word != ancestor and heads[word] != word:
            word = heads[word]
        return word == ancestor

    moved = True
    while moved:
        moved = False
        for word, head in enumerate(heads):
            if not all(descends(between, head) for between in range(min(word, head) + 1, max(word, head))):
                heads[word] = word if heads[head] == head else heads[head]
                moved = True
    return heads


def _phrase(head: _Word, depth: int) -> Tree:
    if depth > _MAX_DEPTH:
        return Tree("X", tuple(_leaves(head)))
    is_verb = head.tag.startswith("VB") or head.tag == "MD"
    if head.has_subject or (is_verb and head.relation not in ("prep", "amod", "acomp", "compound")):
        return _clause(head, depth)
    own, conjuncts = _split_coordination(head.right)
    first = _projection(head, own, depth)
    if not conjuncts:
        return first
    rest = _dependents(conjuncts, depth)
    parts = [first, *(part for tree in rest for part in _conjuncts_of(tree, first.label))]
    labels = {part.label for part in parts if part.word is None}
    if all(len(part.children) <= 1 for part in parts[1:]) and all(child.word for child in first.children):
        parts = [leaf for part in parts for leaf in part.leaves()]
    return Tree(first.label if len(labels) == 1 else "UCP", tuple(parts))


def _leaves(head: _Word) -> Iterator[Tree]:
    waiting: list[_Word | Tree] = [head]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Tree):
            yield item
        else:
            waiting += [*reversed(item.right), item.leaf, *reversed(item.left)]


def _split_coordination(right: list[_Word]) -> tuple[list[_Word], list[_Word]]:
    """The head's own right dependents, and everything from the "and" or comma before its first conjunct."""
    start = next((index for index, word in enumerate(right) if word.relation == "conj"), None)
    if start is None:
        return right, []
    while start and right[start - 1].relation in _JOINERS:
        start -= 1
    return right[:start], right[start:]


def _conjuncts_of(tree: Tree, label: str) -> Sequence[Tree]:
    """spaCy chains "a, b and c" from one conjunct to the next; a treebank lists them side by side."""
    is_chain = any(child.label == "CC" for child in tree.children) and tree.children[0].label == tree.label == label
    return tree.children if is_chain else (tree,)


def _dependents(words: Sequence[_Word], depth: int, *, before_head: bool = False) -> list[Tree]:
    trees: list[Tree] = []
    for word in words:
        is_bare = word.relation in _BARE or word.tag == "PRP$" or (before_head and word.relation in _BARE_BEFORE_A_HEAD)
        if word.relation == "compound" or (is_bare and not word.left and not word.right):
            trees += _leaves(word)
        else:
            trees.append(_phrase(word, depth + 1))
    return trees


def _projection(head: _Word, right: list[_Word], depth: int) -> Tree:
    """A phrase whose head is no verb. What follows a noun attaches above the noun's own phrase."""
    label = _label(head)
    before = (*_dependents(head.left, depth, before_head=True), head.leaf)
    if label != "NP":
        return Tree(label, (*before, *_dependents(right, depth)))
    inside = next((i for i, word in enumerate(right) if word.relation not in ("case", "nummod", "punct")), len(right))
    while inside < len(right) and inside and right[inside - 1].relation == "punct":
        inside -= 1
    base = Tree(label, (*before, *_dependents(right[:inside], depth, before_head=True)))
    return Tree(label, (base, *_dependents(right[inside:], depth))) if right[inside:] else base


def _label(head: _Word) -> str:
    if head.relation in ("prep", "agent") or any(word.relation in ("pobj", "pcomp") for word in head.right):
        return "PP"
    if head.relation == "prt":
        return "PRT"
    if head.relation == "nummod" and head.left:
        return "QP"
    if head.relation in ("amod", "acomp"):
        return "ADJP"
    if head.relation == "advmod":
        return "ADVP"
    if head.relation in ("pobj", "dobj", *_SUBJECTS):
        return "NP"
    return _PHRASE_OF_TAG.get(head.tag[:2], "NP")


def _clause(head: _Word, depth: int) -> Tree:
    """(SBAR that (S subject (VP auxiliary (VP verb complements)) punctuation)), with whichever layers apply."""
    left, right = list(head.left), list(head.right)
    closing: list[_Word] = []
    while right and right[-1].relation == "punct":
        closing.insert(0, right.pop())
    right, conjuncts = _split_coordination(right)
    joins_clauses = any(word.relation == "conj" and word.has_subject for word in conjuncts)

    opener = _take_opener(left, depth)
    subject_at = max((index for index, word in enumerate(left) if word.relation in _SUBJECTS), default=-1)
    verbs_from = next((i for i, word in enumerate(left) if i > subject_at and word.relation in _AUXILIARIES), len(left))

    predicate = Tree("VP", (head.leaf, *_dependents(right, depth)))
    if conjuncts and not joins_clauses:
        rest = [part for tree in _dependents(conjuncts, depth) for part in _conjuncts_of(tree, "VP")]
        predicate = Tree("VP", (predicate, *rest))
    predicate = _under_auxiliaries(left[verbs_from:], predicate, depth)
    before, after = _dependents(left[:verbs_from], depth), _dependents(closing, depth)

    if head.relation in ("conj", "acl") and not (head.has_subject or opener or joins_clauses or _is_infinitive(head)):
        return Tree("VP", (*before, *predicate.children, *after))
    inverted = any(word.relation in _AUXILIARIES for word in left[: max(subject_at, 0)])
    label = "SQ" if inverted else "S"
    parts = [*before, predicate]
    if joins_clauses:
        rest = [part for tree in _dependents(conjuncts, depth) for part in _conjuncts_of(tree, label)]
        parts = [Tree(label, tuple(parts)), *rest]
    if opener and inverted:
        return Tree("SBARQ", (*opener, Tree(label, tuple(parts)), *after))
    if opener or _has_silent_that(head):
        return Tree("SBAR", (*opener, Tree(label, tuple(parts)), *after))
    return Tree(label, (*parts, *after))


def _take_opener(left: list[_Word], depth: int) -> list[Tree]:
    """Remove from `left`, and return, what introduces a subordinate clause: "that", "if", "in which"."""
    marks = [index for index, word in enumerate(left[:3]) if word.relation == "mark"]
    if marks:
        opener = _dependents(left[: marks[-1] + 1], depth, before_head=True)
        del left[: marks[-1] + 1]
        return opener
    if left and left[0].relation not in ("advcl", "ccomp", "csubj") and _is_wh_phrase(left[0]):
        phrase = _phrase(left.pop(0), depth + 1)
        return [Tree(f"WH{phrase.label}" if phrase.label in ("NP", "PP", "ADVP", "ADJP") else "WHNP", phrase.children)]
    return []


def _is_wh_phrase(word: _Word) -> bool:
    return any(near.tag in _WH_TAGS for near in (word, *word.left[:1], *word.right[:1]))


def _is_infinitive(head: _Word) -> bool:
    return any(word.tag == "TO" for word in head.left)


def _has_silent_that(head: _Word) -> bool:
    if head.relation == "relcl":
        return True
    is_finite = any(word.tag in ("VBD", "VBP", "VBZ", "MD") for word in (head, *head.left))
    return head.relation == "ccomp" and head.follows_its_head and is_finite


def _under_auxiliaries(words: list[_Word], predicate: Tree, depth: int) -> Tree:
    """Each auxiliary opens a verb phrase of its own around what follows it."""
    between: list[Tree] = []
    for word in reversed(words):
        between[:0] = _dependents([word], depth)
        if word.relation in _AUXILIARIES:
            predicate, between = Tree("VP", (*between, predicate)), []
    return predicate
