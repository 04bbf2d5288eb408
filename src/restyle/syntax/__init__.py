"""Phrase-structure trees: derived from spaCy's dependency parses, or read from bracketed text."""

from restyle.syntax.phrases import parse, phrase_tree
from restyle.syntax.tree import Tree, read_trees

__all__ = ["Tree", "parse", "phrase_tree", "read_trees"]
