"""The fast loop: all contexts of all live rows in one step, finished rows replaced at once, drafts verified."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import torch

from restyle.decoding.context import Ids
from restyle.decoding.models import causal_lm, reader_for
from restyle.decoding.reader import Reader, check_length
from restyle.decoding.request import Request
from restyle.decoding.row import Row
from restyle.errors import RestyleError

LARGEST_BATCH = 128
BATCH_BYTES = 3 * 2**29  # for the keys and values of typical rows
TYPICAL_ROW_TOKENS = 3 * 42
TOKENS_PER_ROW = 192  # rows that may grow longer than this count as several
LIVE_PREFIXES = 16
LONGEST_DRAFT = 8


class Progress(NamedTuple):
    request: int
    output: Ids
    finished: bool


def default_batch_size(model: Any) -> int:
    config = causal_lm(model).config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    width = config.hidden_size * (getattr(config, "num_key_value_heads", None) or heads) // heads
    row_bytes = TYPICAL_ROW_TOKENS * config.num_hidden_layers * 2 * width * model.dtype.itemsize
    return min(max(BATCH_BYTES // row_bytes, 16), LARGEST_BATCH)


def _weight(request: Request) -> int:
    return -(-(len(request.contexts[0].own) + request.max_new_tokens) // TOKENS_PER_ROW)


def _has_room(live: list[Row], request: Request, batch_size: int) -> bool:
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
    live: list[Row] = []
    while waiting or live:
        while waiting and _has_room(live, waiting[0][1], batch_size):
            live.append(Row(*waiting.popleft(), reader))
        for row, finished in _step(reader, live, stop_ids):
            if finished:
                live.remove(row)
                for stream in row.streams:
                    reader.close(stream)
            yield Progress(row.index, row.output, finished)


@torch.inference_mode()
def _step(reader: Reader, rows: list[Row], stop_ids: Collection[int]) -> list[tuple[Row, bool]]:
    draft_length = min(LONGEST_DRAFT, reader.spare_tokens // sum(len(row.streams) for row in rows) - 1)
    thrifty = 2 * len(rows) > reader.spare_tokens  # fewer tokens in more steps, which pays once calls are full
    queries = [row.queries(draft_length, thrifty) for row in rows]
    logits = iter(reader.read(list(chain(*queries))))
    chosen = [row.choose(*islice(logits, len(asked))) for row, asked in zip(rows, queries, strict=True)]
    choices = iter(torch.cat(chosen).tolist())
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
