"""SynDec's three contexts for a style and a text (sections 3.3.3 and 3.4 of the paper)."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedTokenizerBase

from restyle.chat import Chat, line_end_ids
from restyle.decoding.context import Context
from restyle.decoding.contrast import Contrast
from restyle.decoding.request import Request
from restyle.embedding import load_embedder
from restyle.errors import RestyleError
from restyle.texts import checked_texts

if TYPE_CHECKING:
    from restyle.style import Example, Style

SOURCE_LABEL = "Original:"
NEUTRAL_LABEL = "Rewrite"
MAX_CHARACTERS = 100_000  # of one text in a prompt; beyond what models read, and quick to refuse
_LINE_BREAKS = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")


def one_line(text: str) -> str:
    """The prompt's labels count only at the start of a line, so a text on one line cannot pose as one."""
    return " ".join(filter(None, map(str.strip, _LINE_BREAKS.split(text))))


def chain(example: "Example", label: str) -> str:
    """An example with its analyses. They follow the rewrite, so that a new rewrite can stop before its own."""
    lines = [f"{SOURCE_LABEL} {example.source}", f"{label}: {example.target}"]
    if example.analysis:
        lines += [f"{kind.title()}: {text}" for kind, text in asdict(example.analysis).items() if text]
    return "\n".join(map(one_line, lines)) + "\n\n"


def embed_pairs(pairs: Sequence[tuple[str, str]], embedder: str) -> Tensor:
    """Unit vectors [pairs, dimension]: the mean of the two sides' embeddings."""
    sides = load_embedder(embedder).embed([text for pair in pairs for text in pair])
    return normalize(sides.unflatten(0, (-1, 2)).sum(1), dim=1)


class Prompter:
    """Builds contexts for one style and one tokenizer."""

    def __init__(self, style: "Style", tokenizer: PreTrainedTokenizerBase) -> None:
        self.style = style
        self._chat = Chat(tokenizer)
        self._stop_ids = line_end_ids(tokenizer)
        self._chains = [chain(example, style.label) for example in style.examples]

    def contexts(self, texts: str | Sequence[str]) -> list[tuple[Context, Context, Context]]:
        """(prompted, bare, negative) for each text."""
        style, lines = self.style, [one_line(text) for text in checked_texts(texts)]
        if (longest := max(map(len, lines), default=0)) > MAX_CHARACTERS:
            raise RestyleError(f"A text has {longest:,} characters, over the limit of {MAX_CHARACTERS:,}. Split it.")
        return [
            (
                self._context(style.instruction, chains, line, style.label),
                self._context("", [], line, NEUTRAL_LABEL),
                self._context(style.negative, [], line, NEUTRAL_LABEL),
            )
            for line, chains in zip(lines, self._ordered_chains(lines), strict=True)
        ]

    def requests(self, texts: str | Sequence[str], max_new_tokens: int | None = None) -> list[Request]:
        """Greedy equation 5 for each text. By default a rewrite may be about twice as long as its text."""
        contrast = Contrast(self.style.alpha, self.style.beta, self.style.plausibility)
        requests = []
        for contexts in self.contexts(texts):
            own = contexts[0].own
            source = own[: next((end for end, token in enumerate(own, 1) if token in self._stop_ids), len(own))]
            request = Request(contexts, 2 * len(source) + 24, contrast, source)
            requests.append(request if max_new_tokens is None else replace(request, max_new_tokens=max_new_tokens))
        return requests

    def _context(self, opening: str, chains: list[str], line: str, label: str) -> Context:
        if self.style.layout == "system":
            system = [f"{opening}\n\n" + "".join(chains[:1]), *chains[1:]] if chains else [opening]
            turns = [("system", system), ("user", [SOURCE_LABEL, f" {line}"]), ("assistant", [f"{label}:"])]
            return self._chat.context(turns)
        *earlier, last = chains or [""]
        return self._chat.context(
            [("user", opening), ("assistant", [*earlier, last + SOURCE_LABEL, f" {line}\n{label}:"])]
        )

    def _ordered_chains(self, lines: list[str]) -> list[list[str]]:
        """The chains for each text, as the parts that other texts' prompts may start with too."""
        if self.style.order == "fixed" or len(self._chains) < 2 or not lines:
            return [["".join(self._chains)]] * len(lines)
        similarity = load_embedder(self.style.embedder).embed(lines) @ self._example_embeddings.T
        orders = similarity.argsort(dim=1, descending=True, stable=True).tolist()
        if self.style.order == "nearest":
            orders = [[nearest, *sorted(others)] for nearest, *others in orders]
        free = 1 if self.style.order == "nearest" else len(self._chains) - 2  # a longer start implies the rest
        ordered = ([self._chains[place] for place in order] for order in orders)
        return [[*chains[:free], "".join(chains[free:])] for chains in ordered]

    @cached_property
    def _example_embeddings(self) -> Tensor:
        return embed_pairs([(example.source, example.target) for example in self.style.examples], self.style.embedder)
