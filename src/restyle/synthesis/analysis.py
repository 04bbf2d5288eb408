"""Pattern analysis (section 3.3.2 of the paper): the LLM says how each example's sides differ, in four dimensions."""

import re
from collections.abc import Sequence

from restyle.decoding.request import Request
from restyle.style import Analysis, Example
from restyle.synthesis.author import Author, built_in
from restyle.synthesis.cleaning import Pair

QUESTIONS = {
    "lexis": "which words and expressions the rewrite uses in place of the original's",
    "syntax": "how the rewrite's sentence structure and grammar differ from the original's",
    "mood": "how the rewrite's tone, feeling and attitude differ from the original's",
    "semantics": "what the rewrite keeps of the original's meaning, and what shifts",
}
MAX_TOKENS = 40
_WORKED_STYLES = ("formal", "concise", "casual", "polite")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_CLAUSE_END = re.compile(r'[,;.](?=["”]?(?: |$))')


def analyse(pairs: Sequence[Pair], author: Author) -> list[Example]:
    requests = [
        Request([author.context(*_prompt(dimension), _shown(*pair, dimension))], MAX_TOKENS)
        for pair in pairs
        for dimension in QUESTIONS
    ]
    lines = iter(author.write(requests, "Analysing examples"))
    return [Example(*pair, Analysis(*(supported(*next(lines), pair) for _ in QUESTIONS))) for pair in pairs]


def supported(line: str, finished: bool, pair: Pair) -> str:
    """The line's whole clauses, up to the first that quotes words which the pair lacks, or quotes some twice."""
    said, limit = _plain(" ".join(pair)), len(line)
    quoted = set()
    for quote in _QUOTED.finditer(line):
        words = _plain(quote[1]).strip(" -,.;")
        if words not in said or words in quoted:
            limit = quote.start()
            break
        quoted.add(words)
    if finished and limit == len(line):
        return line
    ends = [end.start() for end in _CLAUSE_END.finditer(line, 0, limit) if line.count('"', 0, end.start()) % 2 == 0]
    return f"{line[: ends[-1]]}." if ends else ""


def _plain(text: str) -> str:
    return text.replace("’", "'").casefold()


def _prompt(dimension: str) -> tuple[str, str]:
    examples = [built_in(name).examples[place] for place, name in enumerate(_WORKED_STYLES)]
    worked = (f"{_shown(e.source, e.target, dimension)} {getattr(e.analysis, dimension)}\n\n" for e in examples)
    return f"For each pair of texts, say in one sentence {QUESTIONS[dimension]}.", "".join(worked)


def _shown(source: str, target: str, dimension: str) -> str:
    return f"Original: {source}\nRewrite: {target}\n{dimension.title()}:"
