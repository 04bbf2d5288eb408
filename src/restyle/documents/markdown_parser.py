"""markdown-it, made to say where each inline construct lies."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from restyle.documents.document import Span
from restyle.documents.lengths import count_words
from restyle.documents.marks import Marks
from restyle.documents.passage import MAX_KEPT_WORDS

References = dict[str, Any]
_Rule = Callable[[StateInline, bool], bool]

_MAX_MATH_LINES = 100
_WORD_RULES = ("backticks", "autolink", "entity", "escape", "math_inline")
_SPAN_RULES = (*_WORD_RULES, "link", "image", "html_inline", "footnote_ref")
_DELIMITER_RULES = ("emphasis", "strikethrough")
_TAG = re.compile(r"<(/?)([\w-]+)")
_CODE_TAGS = ("code", "kbd", "samp", "var", "tt", "script", "style")


def _new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"inline_definitions": True}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=False)
    ruler = parser.block.ruler
    math_block = ruler.getRules("")[ruler.get_active_rules().index("math_block")]

    def bounded_math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        # Unbounded, every unclosed `$$` would be searched to the end of the text.
        return math_block(state, start, min(end, start + _MAX_MATH_LINES), silent)

    ruler.at("math_block", bounded_math_block)
    return parser


@cache
def _block_parser() -> MarkdownIt:
    return _new_parser().disable("inline")


@cache
def _full_parser() -> MarkdownIt:
    return _new_parser()


@cache
def _locating_parser() -> MarkdownIt:
    parser = _new_parser()
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name in _SPAN_RULES + _DELIMITER_RULES:
            ruler.at(name, _locating(name, rule))
    return parser


def _locating(name: str, rule: _Rule) -> _Rule:
    def locate(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        # An image's description is parsed as a text of its own, and a lone backtick makes no token.
        if not matched or silent or len(state.src) != state.env["length"] or len(state.tokens) == count:
            return matched
        if name in _DELIMITER_RULES:
            width = 2 if name == "strikethrough" else 1
            for back in range(1, (state.pos - start) // width + 1):
                state.tokens[-back].meta["start"] = state.pos - back * width
        else:
            label_end = state.md.helpers.parseLinkLabel(state, start, True) if name == "link" else 0
            state.env["found"].append((name, start, label_end, state.pos))
        return True

    return locate


def parse_blocks(text: str) -> tuple[list[Token], References]:
    env: dict[str, Any] = {}
    return _block_parser().parse(text, env), env.get("references", {})


def structure(text: str, references: References) -> list[object]:
    """All that is parsed from `text` but its prose. Inline markup may change places within its block."""
    shape: list[object] = []
    for token in _full_parser().parse(text, {"references": ChainMap({}, references)}):
        if token.type == "inline":
            markup = (child for child in token.children or () if child.type not in ("text", "softbreak"))
            shape.append(sorted((child.type, *f"{child.attrs} {child.content}".split()) for child in markup))
        else:
            shape.append(
                (token.type, token.tag, token.markup, token.attrs, token.content, token.hidden, token.meta.get("title"))
            )
    return shape


def inline_marks(text: str, references: References) -> Marks:
    env: dict[str, Any] = {"references": references, "length": len(text), "found": []}
    parser = _locating_parser()
    marks = Marks(pairs=_emphasis_pairs(parser.inline.parse(text, parser, env, [])))
    open_tags: dict[str, list[Span]] = defaultdict(list)
    for name, start, label_end, end in env["found"]:
        if name == "link":
            target = text[label_end:end]
            # In `[label]` and `[label][]` the words are the target. In a table of contents they quote it.
            fixed = target in ("]", "][]") or target.startswith("](#")
            if fixed or count_words(text[start:label_end]) <= MAX_KEPT_WORDS:
                marks.words.append((start, end))
            else:
                marks.pairs.append(((start, start + 1), (label_end, end)))
        elif name == "html_inline" and (tag := _TAG.match(text, start)):
            element = tag[2].lower()
            if element == "br":
                marks.barriers.append((start, end))
            elif not tag[1] or not open_tags[element]:
                open_tags[tag[1] + element].append((start, end))
            elif element in _CODE_TAGS:
                marks.words.append((open_tags[element].pop()[0], end))
            else:
                marks.pairs.append((open_tags[element].pop(), (start, end)))
        elif text.startswith("\\\n", start):
            marks.barriers.append((start, end))
        else:
            (marks.words if name in _WORD_RULES else marks.silent).append((start, end))
    marks.silent += [span for spans in open_tags.values() for span in spans]
    return marks


def _emphasis_pairs(tokens: list[Token]) -> list[tuple[Span, Span]]:
    pairs, opened = [], []
    for token in tokens:
        if token.tag in ("em", "strong", "s"):
            # Of the two characters that open strong text, the second carries the token.
            start = token.meta["start"] - (token.type == "strong_open")
            span = (start, start + len(token.markup))
            if token.nesting > 0:
                opened.append(span)
            else:
                pairs.append((opened.pop(), span))
    return pairs
