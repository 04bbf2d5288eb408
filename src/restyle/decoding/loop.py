"""The fast loop: all contexts of all live rows in one step, finished rows replaced at once, drafts verified."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor

from restyle.decoding.context import Context, Ids
from restyle.decoding.contrast import Contrast
from restyle.decoding.drafting import draft
from restyle.decoding.models import causal_lm, reader_for
from restyle.decoding.reader import Query, Reader, Stream, check_length, context_limit
from restyle.errors import RestyleError

LARGEST_BATCH = 128
BATCH_BYTES = 3 * 2**29  # for the keys and values of typical rows
TYPICAL_ROW_TOKENS = 3 * 42
TOKENS_PER_ROW = 192  # rows that may grow longer than this count as several
LIVE_PREFIXES = 12
LONGEST_DRAFT = 8

Steer = Callable[[Ids, Tensor], None]
"""Given the output so far, edits the prompted logits [vocabulary] in place. Drafts may ask about any output."""


@dataclass(frozen=True, slots=True)
class Request:
    """One text to decode. `contexts` are (prompted, bare, negative); the first is enough without contrast."""

    contexts: Sequence[Context]
    max_new_tokens: int
    contrast: Contrast = field(default_factory=Contrast)
    source: Ids = ()  # what the output is likely to copy
    steer: Steer | None = None
    temperature: float = 0.0  # 0 is greedy
    seed: int = 0

    @property
    def needed(self) -> list[Context]:
        return [self.contexts[place] for place in (0, *self.contrast.side_weights)]


class Progress(NamedTuple):
    request: int
    output: Ids
    finished: bool


class _Row:
    def __init__(self, index: int, request: Request, reader: Reader) -> None:
        self.index, self.request = index, request
        self.contexts = request.needed
        self.streams: list[Stream] = [reader.open(context.shared) for context in self.contexts]
        self.output: Ids = ()
        self.draft: Ids = ()
        self.room = request.max_new_tokens
        if limit := context_limit(reader.model):
            self.room = min(self.room, limit + 1 - max(map(len, self.contexts)))

    def queries(self, draft_length: int) -> list[Query]:
        self.draft = draft(self.request.source, self.output, min(draft_length, self.room - len(self.output) - 1))
        return [
            Query(stream, context.own + self.output + self.draft, len(self.draft) + 1)
            for stream, context in zip(self.streams, self.contexts, strict=True)
        ]

    def choose(self, prompted: Tensor, *sides: Tensor) -> Tensor:
        """The token after the output, and after each longer part of the draft. Logits are [1 + draft, vocabulary]."""
        request = self.request
        if request.steer:
            prompted = prompted.float()
            for ahead, logits in enumerate(prompted):
                request.steer(self.output + self.draft[:ahead], logits)
        scores = request.contrast.scores(prompted, *sides)
        if request.temperature:
            for position, row in enumerate(scores, len(self.output)):
                # Gumbel noise fixed by seed and position: neither drafts nor neighbours change the sample.
                generator = torch.Generator(row.device).manual_seed(hash((request.seed, position)))
                row.sub_(torch.empty_like(row).exponential_(generator=generator).log_(), alpha=request.temperature)
        return scores.max(-1).indices

    def accept(self, choices: list[int], stop_ids: Collection[int]) -> bool:
        """Keep the choices up to the first that differs from the draft; say whether the row is finished."""
        for choice, guess in zip(choices, (*self.draft, None), strict=True):
            self.output += (choice,)
            if choice in stop_ids or len(self.output) == self.room:
                return True
            if choice != guess:
                break
        return False


def default_batch_size(model: Any) -> int:
    config = causal_lm(model).config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    width = config.hidden_size * (getattr(config, "num_key_value_heads", None) or heads) // heads
    row_bytes = TYPICAL_ROW_TOKENS * config.num_hidden_layers * 2 * width * model.dtype.itemsize
    return min(max(BATCH_BYTES // row_bytes, 16), LARGEST_BATCH)


def _weight(request: Request) -> int:
    return -(-(len(request.contexts[0].own) + request.max_new_tokens) // TOKENS_PER_ROW)


def _has_room(live: list[_Row], request: Request, batch_size: int) -> bool:
    prefixes = {id(row.streams[0].prefix) for row in live}
    if len(prefixes) >= LIVE_PREFIXES and request.contexts[0].shared != live[-1].contexts[0].shared:
        return False
    return not live or sum(_weight(row.request) for row in live) + _weight(request) <= batch_size


def decode_stepwise(
    model: Any, requests: Sequence[Request], stop_ids: Collection[int], batch_size: int | None = None
) -> Iterator[Progress]:
    """Decode by equation 5 and report each row after each step. A row ends with its first token in `stop_ids`."""
    batch_size = default_batch_size(model) if batch_size is None else batch_size
    if batch_size < 1:
        raise RestyleError(f"batch_size must be at least 1, not {batch_size}.")
    reader = reader_for(model)
    for request in requests:
        if request.max_new_tokens < 1:
            raise RestyleError(f"max_new_tokens must be at least 1, not {request.max_new_tokens}.")
        check_length(reader.model, max(map(len, request.needed)))
    # Rows with one prefix go together, and the longest first, so that no straggler runs alone at the end.
    waiting = deque(sorted(enumerate(requests), key=lambda r: (r[1].contexts[0].shared, -len(r[1].contexts[0].own))))
    live: list[_Row] = []
    while waiting or live:
        while waiting and _has_room(live, waiting[0][1], batch_size):
            live.append(_Row(*waiting.popleft(), reader))
        for row, finished in _step(reader, live, stop_ids):
            if finished:
                live.remove(row)
                for stream in row.streams:
                    reader.close(stream)
            yield Progress(row.index, row.output, finished)


@torch.inference_mode()
def _step(reader: Reader, rows: list[_Row], stop_ids: Collection[int]) -> list[tuple[_Row, bool]]:
    draft_length = min(LONGEST_DRAFT, reader.spare_tokens // sum(len(row.streams) for row in rows) - 1)
    logits = iter(reader.read([query for row in rows for query in row.queries(draft_length)]))
    choices = iter(torch.cat([row.choose(*islice(logits, len(row.streams))) for row in rows]).tolist())
    return [(row, row.accept(list(islice(choices, len(row.draft) + 1)), stop_ids)) for row in rows]


def decode(
    model: Any,
    requests: Sequence[Request],
    stop_ids: Collection[int],
    batch_size: int | None = None,
    on_finish: Callable[[], object] | None = None,
) -> list[list[int]]:
    """The new tokens of each request, in order, with the stop token if one was reached."""
    outputs: list[list[int]] = [[] for _ in requests]
    for index, output, finished in decode_stepwise(model, requests, stop_ids, batch_size):
        if finished:
            outputs[index] = list(output)
            if on_finish:
                on_finish()
    return outputs
