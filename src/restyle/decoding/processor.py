"""Equation 5 as a logits processor for stock `generate`."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor

from restyle.decoding.context import Context, Ids, common_length, share_prefix
from restyle.decoding.contrast import Contrast
from restyle.decoding.memory import prefix_cache
from restyle.decoding.models import causal_lm, reader_for
from restyle.decoding.raw_logits import RawLogits
from restyle.decoding.reader import Query, Stream, check_length
from restyle.errors import RestyleError

Rows = Sequence[Sequence[int]] | Sequence[Context]


class SynDecLogitsProcessor(LogitsProcessor):
    """Contrasts the prompt given to `generate` with a `bare` and a `negative` context for each of its rows.

    The contexts are unpadded token ids. Whatever earlier processors did to the scores, a repetition penalty for
    instance, is kept as it is and not amplified. Give `prompts` (the `input_ids` that the contexts belong to) and
    any others are refused; without them, a prompt is whatever does not continue the last call by one token.
    A row ends, with the model's end token, once it has produced a token of `end_after`.
    """

    supports_continuous_batching = False

    def __init__(
        self,
        model: Any,
        bare: Rows,
        negative: Rows,
        alpha: float = 0.25,
        beta: float = 0.25,
        plausibility: float = 0.0,
        *,
        prompts: Tensor | None = None,
        end_after: Collection[int] = (),
    ) -> None:
        if len(bare) != len(negative) or not len(bare):
            raise RestyleError(
                f"Give one bare and one negative context per input, not {len(bare)} and {len(negative)}."
            )
        self.contrast = Contrast(alpha, beta, plausibility)
        self._model = causal_lm(model)
        self._inputs = len(bare)
        self._sides = [_contexts((bare, negative)[place - 1]) for place in self.contrast.side_weights]
        self._prompts, self._prompts_are_given = prompts, prompts is not None
        self._end_after = frozenset(end_after)
        self._raw_logits = RawLogits(self._model)
        self._restart()

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        if len(scores) == 1 and bool((scores == 1).all()):
            return scores  # prompt lookup probes for banned tokens with made-up scores
        self._check(input_ids, scores)
        outputs = self._outputs(input_ids)
        raw = self._raw_logits.after(input_ids)  # none for an assistant's draft, which is verified anyway
        prompted = (scores if raw is None else raw.to(scores)).log_softmax(-1)
        sides = [side.to(scores.device) for side in self._side_logits(outputs)]
        allowed = scores > -math.inf
        contrasted = self.contrast.scores(prompted, *sides, allowed=allowed).log_softmax(-1)
        result = torch.where(allowed, scores - prompted + contrasted, -math.inf).to(scores.dtype)
        ended = [row for row, (_, output) in enumerate(outputs) if output and output[-1] in self._end_after]
        if ended and (end := self._model.generation_config.eos_token_id) is not None:
            result[ended] = -math.inf
            result[ended, end if isinstance(end, int) else end[0]] = 0
        return result

    def _restart(self) -> None:
        self._reader = reader_for(self._model)
        self._weights_cache = prefix_cache(self._model)
        self._streams: dict[tuple[int, Ids], list[Stream]] = {}  # by input and output

    def _check(self, input_ids: Tensor, scores: Tensor) -> None:
        if not input_ids.shape[1]:
            raise RestyleError("SynDecLogitsProcessor cannot be used with inputs_embeds. Pass input_ids.")
        if scores.shape[-1] != self._model.get_output_embeddings().weight.shape[0]:
            raise RestyleError(
                "SynDecLogitsProcessor was given scores over another vocabulary than its model's. "
                "An assistant_model must have the same tokenizer as the main model."
            )
        if len(input_ids) % self._inputs:
            raise RestyleError(
                f"SynDecLogitsProcessor has contexts for {self._inputs} inputs, but generate has {len(input_ids)} rows."
            )

    def _outputs(self, input_ids: Tensor) -> list[tuple[int, Ids]]:
        """Each row's input and what has been generated for it. Beams and samples of one input are adjacent."""
        copies = len(input_ids) // self._inputs
        outputs = self._continuations(input_ids, copies)
        if outputs is None:
            if self._prompts_are_given:
                raise RestyleError("This processor was prepared for other inputs. Call style.prepare for these.")
            prompts = input_ids[::copies].clone()
            if not torch.equal(prompts.repeat_interleave(copies, 0), input_ids):
                raise RestyleError(
                    f"SynDecLogitsProcessor has contexts for {self._inputs} inputs, but generate has more. "
                    "Give one bare and one negative context per input."
                )
            self._prompts, outputs = prompts, [()] * len(input_ids)
        if not outputs[0] and prefix_cache(self._model) is not self._weights_cache:
            self._restart()
        return [(row // copies, output) for row, output in enumerate(outputs)]

    def _continuations(self, input_ids: Tensor, copies: int) -> list[Ids] | None:
        """What follows the known prompts, or None if these are new prompts."""
        if self._prompts is None:
            return None
        width = self._prompts.shape[1]
        if not torch.equal(input_ids[:, :width], self._prompts.to(input_ids.device).repeat_interleave(copies, 0)):
            return None
        outputs = [tuple(output) for output in input_ids[:, width:].tolist()]
        earlier = outputs[0][:-1]  # generation adds one token to something already seen
        is_step = not earlier or any(seen[: len(earlier)] == earlier for _, seen in self._streams)
        return outputs if is_step or self._prompts_are_given or not self._sides else None

    def _side_logits(self, outputs: list[tuple[int, Ids]]) -> list[Tensor]:
        """[rows, vocabulary] for each side context. Equal rows are read once."""
        if not self._sides:
            return []
        self._match_streams(list(dict.fromkeys(outputs)))
        queries = []
        for (index, output), streams in self._streams.items():
            for side, stream in zip(self._sides, streams, strict=True):
                check_length(self._model, len(side[index]) + len(output))
                queries.append(Query(stream, side[index].own + output))
        try:
            logits = torch.cat(self._reader.read(queries)).unflatten(0, (-1, len(self._sides)))
        except BaseException:
            self._restart()  # a half-read stream must not serve the next call
            raise
        place = {key: place for place, key in enumerate(self._streams)}
        return list(logits[[place[key] for key in outputs]].unbind(1))

    def _match_streams(self, wanted: list[tuple[int, Ids]]) -> None:
        """Hand each row the streams that have read most of it: beams move between rows, and drafts are undone."""
        known, self._streams = self._streams, {}
        taken = set()
        for index, output in wanted:
            relatives = [key for key in known if key[0] == index]
            parent = max(relatives, key=lambda key: common_length(key[1], output), default=None)
            if parent is None:
                streams = [self._reader.open(side[index].shared) for side in self._sides]
            else:
                streams = [self._reader.fork(stream) for stream in known[parent]] if parent in taken else known[parent]
            taken.add(parent)
            self._streams[index, output] = streams
        for key in known.keys() - taken:
            for stream in known[key]:
                self._reader.close(stream)


def _contexts(rows: Any) -> list[Context]:
    if all(isinstance(row, Context) for row in rows):
        return list(rows)
    try:
        ids = [tuple(map(int, row)) for row in rows]
    except (TypeError, ValueError) as error:
        raise RestyleError("Contexts are lists of token ids, one list per input: [bare], not bare.") from error
    if not all(ids):
        raise RestyleError("A bare or negative context is empty. Each needs at least one token.")
    return share_prefix(ids)
