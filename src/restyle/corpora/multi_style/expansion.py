"""Step 2, style expansion (A.2): a causal LM writes both sides of a pair, at the intensity of the original."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from restyle.corpora.cleaning import collapse_spaces
from restyle.corpora.multi_style.drafts import MAX_CHARACTERS, Draft
from restyle.corpora.multi_style.prompts import TO_NEGATIVE_ELIZABETHAN, TO_POSITIVE_MODERN, Rewrite
from restyle.errors import RestyleError
from restyle.loading import load_model, load_tokenizer
from restyle.metrics.inference import context_length


@dataclass(frozen=True)
class ExpansionSettings:
    batch_size: int = 8
    max_new_tokens: int = 64

    def __post_init__(self) -> None:
        if min(self.batch_size, self.max_new_tokens) < 1:
            raise RestyleError(
                f"batch_size is {self.batch_size} and max_new_tokens is {self.max_new_tokens}. Make both 1 or more."
            )


class Expander:
    """`model` is a name, a folder or a (model, tokenizer) pair, with or without a chat template. Decoding is greedy."""

    def __init__(self, model: Any, settings: ExpansionSettings | None = None) -> None:
        self.settings = settings or ExpansionSettings()
        self.model, self.tokenizer = (
            model if isinstance(model, tuple) else (load_model(AutoModelForCausalLM, model), load_tokenizer(model))
        )
        ends = self.model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self._padding = next(iter(sorted(self._ends)), 0)

    def expand(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """Each draft in turn, with its empty sides written. A side that the model does not finish stays empty."""
        for start in range(0, len(drafts), self.settings.batch_size):
            batch = drafts[start : start + self.settings.batch_size]
            batch = self._fill(batch, TO_NEGATIVE_ELIZABETHAN, "original", "negative_elizabethan")
            yield from self._fill(batch, TO_POSITIVE_MODERN, "negative_elizabethan", "positive_modern")

    def _fill(self, drafts: Sequence[Draft], rewrite: Rewrite, source: str, side: str) -> list[Draft]:
        prompts = {
            row: self._prompt(rewrite, getattr(draft, source), draft)
            for row, draft in enumerate(drafts)
            if getattr(draft, source) and not getattr(draft, side) and draft.decision != "reject"
        }
        filled = list(drafts)
        for row, answer in zip(prompts, self._answers(list(prompts.values())), strict=True):
            written: dict[str, Any] = {side: answer, "decision": ""}  # nobody has seen the new text
            filled[row] = replace(drafts[row], **written)
        return filled

    def _prompt(self, rewrite: Rewrite, text: str, draft: Draft) -> list[int]:
        if controls := [token for token in self._control_tokens() if token in text]:
            raise RestyleError(f"The text for {draft.place} holds the model's control token {controls[0]}. Remove it.")
        turns = rewrite.turns(text, draft.intensity)
        if self.tokenizer.chat_template:
            ids = self.tokenizer.apply_chat_template(
                turns, add_generation_prompt=True, enable_thinking=False, return_dict=False
            )
        else:
            plain = "".join(turn["content"] if turn["role"] == "user" else f" {turn['content']}\n\n" for turn in turns)
            ids = self.tokenizer.encode(plain)
        if len(ids) + self.settings.max_new_tokens > (limit := context_length(self.model, self.tokenizer)):
            raise RestyleError(
                f"The prompt for {draft.place} ({len(ids)} tokens) and its answer pass the model's limit of {limit}. "
                "Lower --max-new-tokens, or use a model with a longer context."
            )
        return list(ids)

    def _control_tokens(self) -> list[str]:
        return [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]

    def _answers(self, prompts: Sequence[list[int]]) -> list[str]:
        if not prompts:
            return []
        width = max(map(len, prompts))
        ids = [[self._padding] * (width - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]

        def finished(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
            lines = map(self._first_line, input_ids[:, width:].tolist())
            return torch.tensor([line is not None for line in lines], device=input_ids.device)

        output = self.model.generate(
            input_ids=torch.tensor(ids, device=self.model.device),
            attention_mask=torch.tensor(mask, device=self.model.device),
            do_sample=False,
            num_beams=1,
            max_new_tokens=self.settings.max_new_tokens,
            pad_token_id=self._padding,
            stopping_criteria=[finished],
        )
        lines = map(self._first_line, output[:, width:].tolist())
        return [line if line and len(line) <= MAX_CHARACTERS else "" for line in lines]

    def _first_line(self, ids: list[int]) -> str | None:
        """The answer's first line, or None while that has not ended."""
        end = next((position for position, token in enumerate(ids) if token in self._ends), None)
        line, line_break, _ = self.tokenizer.decode(ids[:end], skip_special_tokens=True).lstrip().partition("\n")
        return collapse_spaces(line) if line_break or end is not None else None
