"""A request while it is being decoded: what to ask the model next, and what to make of the answer."""

from collections.abc import Collection

import torch
from torch import Tensor

from restyle.decoding.context import Ids
from restyle.decoding.drafting import draft
from restyle.decoding.reader import Query, Reader, context_limit
from restyle.decoding.request import Request

_UNDECIDED = -1


class Row:
    """Each step is `queries`, `choose`, `accept`.

    A thrifty step reads the prompted context alone. Where it finds only one token plausible, that token wins
    whatever the side contexts say, so they are read only when there is a choice, and never past the last one.
    """

    def __init__(self, index: int, request: Request, reader: Reader) -> None:
        self.index, self.request = index, request
        self.contexts = request.needed
        self.streams = [reader.open(context.shared) for context in self.contexts]
        self.output: Ids = ()
        self.draft: Ids = ()
        self._prompted: Tensor | None = None  # logits that wait for those of the side contexts
        self._room = request.max_new_tokens
        if limit := context_limit(reader.model):
            self._room = min(self._room, limit + 1 - max(map(len, self.contexts)))

    def queries(self, draft_length: int, thrifty: bool) -> list[Query]:
        self.draft = ()
        if self._prompted is not None:
            places = range(1, len(self.streams))
        elif thrifty and self.request.contrast.plausibility:
            places = range(1)
        else:
            places = range(len(self.streams))
            self.draft = draft(self.request.source, self.output, min(draft_length, self._room - len(self.output) - 1))
        tail = self.output + self.draft
        return [Query(self.streams[place], self.contexts[place].own + tail, len(self.draft) + 1) for place in places]

    def choose(self, *logits: Tensor) -> Tensor:
        """The token after the output, and after each longer part of the draft. Logits are [1 + draft, vocabulary]."""
        if self._prompted is None:
            prompted, sides = self._steered(logits[0]), logits[1:]
        else:
            prompted, sides = self._prompted, logits
        request, self._prompted = self.request, None
        if len(sides) < len(self.streams) - 1:
            self._prompted = prompted
            best, token = prompted.max(-1)
            return token.where((prompted >= request.contrast.floor(best)).sum() == 1, _UNDECIDED)
        scores = request.contrast.scores(prompted, *sides)
        if request.temperature:
            for position, row in enumerate(scores, len(self.output)):
                # Gumbel noise fixed by seed and position: neither drafts nor neighbours change the sample.
                generator = torch.Generator(row.device).manual_seed(hash((request.seed, position)))
                row.sub_(torch.empty_like(row).exponential_(generator=generator).log_(), alpha=request.temperature)
        return scores.max(-1).indices

    def accept(self, choices: list[int], stop_ids: Collection[int]) -> bool:
        """Keep the choices up to the first that differs from the draft; say whether the row is finished."""
        if choices == [_UNDECIDED]:
            return False
        self._prompted = None
        for choice, guess in zip(choices, (*self.draft, None), strict=True):
            self.output += (choice,)
            if choice in stop_ids or len(self.output) == self._room:
                return True
            if choice != guess:
                break
        return False

    def _steered(self, prompted: Tensor) -> Tensor:
        prompted = prompted.float()
        if self.request.steer:
            for ahead, logits in enumerate(prompted):
                self.request.steer(self.output + self.draft[:ahead], logits)
        return prompted
