"""Drafts from a causal LM, decoded with SynDec."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from transformers import PreTrainedTokenizerBase

from restyle.chat import first_line, line_end_ids
from restyle.decoding.contrast import Contrast
from restyle.decoding.loop import decode, default_batch_size
from restyle.decoding.models import causal_lm
from restyle.decoding.reader import check_length, context_limit
from restyle.decoding.request import Request
from restyle.guards import Fault
from restyle.prompt import Prompter
from restyle.rewriting.steering import Steering
from restyle.rewriting.vocabulary import Vocabulary
from restyle.rewriting.writer import Draft, Task, Writer
from restyle.style import Style

BIAS_PER_DOUBLING = -2.0  # of strength
RETRY_BIAS = (0.0, 1.5, 3.5)
MAX_SOURCE_TOKENS = 1024


class SynDecWriter(Writer):
    attempts = len(RETRY_BIAS)

    def __init__(self, style: Style, model: Any, tokenizer: PreTrainedTokenizerBase) -> None:
        self.style, self.model, self.tokenizer = style, causal_lm(model), tokenizer
        self.batch_size = default_batch_size(self.model)
        self._prompter = Prompter(style, tokenizer)
        self._vocabulary = Vocabulary(tokenizer, style.rules, self.model.get_output_embeddings().weight.shape[0])

    def write(self, tasks: Sequence[Task], strength: float, batch_size: int, tick: Callable[[], object]) -> list[Draft]:
        stop_ids = line_end_ids(self.tokenizer)
        requests = self._prompter.requests([task.text for task in tasks])
        fitting = {
            place: self._steered(request, task, strength)
            for place, (request, task) in enumerate(zip(requests, tasks, strict=True))
            if self._fits(request)
        }
        drafts = [Draft("", (Fault.TOO_LONG,))] * len(tasks)
        outputs = decode(self.model, list(fitting.values()), stop_ids, batch_size, tick)
        for place, output in zip(fitting, outputs, strict=True):
            drafts[place] = Draft(
                first_line(self.tokenizer, output), () if output[-1] in stop_ids else (Fault.CUT_SHORT,)
            )
        return drafts

    def _fits(self, request: Request) -> bool:
        """One oversized sentence must not end a long job, but a prompt that leaves room for none is an error."""
        longest, length = max(map(len, request.needed)), len(request.source)
        check_length(self.model, longest - length + 2)
        return length <= MAX_SOURCE_TOKENS and longest + length <= (context_limit(self.model) or math.inf)

    def _steered(self, request: Request, task: Task, strength: float) -> Request:
        style = self.style
        bias = style.copy_bias + BIAS_PER_DOUBLING * math.log2(strength) + RETRY_BIAS[task.attempt]
        scale = 0 if task.attempt else strength
        return replace(
            request,
            contrast=Contrast(style.alpha * scale, style.beta * scale, style.plausibility),
            steer=Steering(self._vocabulary, task, request.source, bias),
        )
