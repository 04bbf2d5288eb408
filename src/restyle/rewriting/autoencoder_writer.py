"""Drafts from a trained `SyntaxGuidedStyleAE`."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from restyle.autoencoder import SyntaxGuidedStyleAE, SyntaxGuidedStyleAEConfig, SyntaxGuidedStyleAEProcessor
from restyle.autoencoder.alignment import Word, apply_edits, join_words, split_words
from restyle.autoencoder.generation import generate_ids
from restyle.autoencoder.processing import END_ID
from restyle.corpora.cleaning import detokenise
from restyle.documents.lengths import divide
from restyle.errors import RestyleError
from restyle.guards import Fault
from restyle.loading import as_model
from restyle.rewriting.writer import Draft, Task, Writer
from restyle.style import Style

RETRY_WEIGHT = (1.0, 0.5, 0.25)
MAX_RUN_TOKENS = 7  # between two spaces; the model reads a longer link or code as STAND_IN
STAND_IN = "zok"
_LEAST_DIVISION = 8  # words; `divide` needs room to choose

Placed = tuple[int, list[Word]]  # a task's place, and a part of its text


def is_autoencoder(model: Any) -> bool:
    """`model` is a loaded model, a folder or a Hub id."""
    if not isinstance(model, str | Path):
        return getattr(getattr(model, "config", None), "model_type", None) == SyntaxGuidedStyleAEConfig.model_type
    try:
        return PreTrainedConfig.get_config_dict(model)[0].get("model_type") == SyntaxGuidedStyleAEConfig.model_type
    except (OSError, ValueError):  # loading it as a language model explains what is wrong
        return False


def open_autoencoder(style: Style | str | Path, model: Any, processor: Any, **placement: Any) -> "AutoencoderWriter":
    model = as_model(SyntaxGuidedStyleAE, model, **placement)
    if not hasattr(processor, "style_id"):
        try:
            processor = SyntaxGuidedStyleAEProcessor.from_pretrained(model.name_or_path, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise RestyleError(
                f"Cannot find the processor that was saved with the autoencoder '{model.name_or_path}'. "
                "Keep the whole folder together, or pass the processor as tokenizer=."
            ) from error
    return AutoencoderWriter(style, model, processor)


class AutoencoderWriter(Writer):
    """Of a `Style` it takes the name, which has to be one that the model was trained on, and the house rules."""

    attempts = len(RETRY_WEIGHT)
    batch_size = 128

    def __init__(self, style: Style | str | Path, model: Any, processor: SyntaxGuidedStyleAEProcessor) -> None:
        self.model, self.processor = model, processor
        self._style_id = processor.style_id(style.name if isinstance(style, Style) else str(style))
        name = processor.styles[self._style_id]
        given = style if isinstance(style, Style) else Style(name, instruction="")
        self.style = replace(
            given, examples=(), changes_polarity=given.changes_polarity or model.config.changes_polarity
        )
        self._known = frozenset(processor.known_words.split())

    def write(self, tasks: Sequence[Task], strength: float, batch_size: int, tick: Callable[[], object]) -> list[Draft]:
        clauses = [(place, part) for place, task in enumerate(tasks) for part in self._parts(self._words(task))]
        parts = list(self._within_token_limit(clauses))
        weight = strength * self.model.config.default_weight
        weights = [weight * RETRY_WEIGHT[tasks[place].attempt] for place, _ in parts]
        written = self._rewrite([part for _, part in parts], weights, batch_size)
        drafts = [Draft(task.text) for task in tasks]
        for place, group in groupby(zip(parts, written, strict=True), lambda item: item[0][0]):
            pieces = [(part[0].space, draft) for (_, part), draft in group]
            faults = dict.fromkeys(fault for _, draft in pieces for fault in draft.faults)
            drafts[place] = Draft("".join(space + draft.text for space, draft in pieces).strip(), tuple(faults))
        for _ in tasks:
            tick()
        return drafts

    def _words(self, task: Task) -> list[Word]:
        """Facts and words that training never met are pinned, so no edit may lose them."""
        words, end = [], 0
        for word in split_words(task.text):
            start = end + len(word.space)
            end = start + len(word.text)
            is_fact = any(fact.start < end and start < fact.end for fact in task.facts or ())
            words.append(word._replace(pinned=is_fact or word.key not in self._known))
        return list(self._shortened(words)) if any(word.pinned for word in words) else words

    def _shortened(self, words: list[Word]) -> Iterator[Word]:
        starts = [at for at, word in enumerate(words) if word.space or not at]
        runs = [words[start:end] for start, end in pairwise([*starts, len(words)])]
        for run, tokens in zip(runs, self.processor.token_ids(list(map(join_words, runs))), strict=True):
            if len(tokens) - 1 <= MAX_RUN_TOKENS or not any(word.pinned for word in run):
                yield from run
                continue
            closing = [run.pop()] if len(run) > 1 and run[-1].key in ",.!?" and not run[-1].pinned else []
            yield from (Word(run[0].space, join_words(run), STAND_IN, pinned=True), *closing)

    def _parts(self, words: list[Word]) -> Iterator[list[Word]]:
        """`words`, divided at clauses into parts no longer than the training texts."""
        starts = list(accumulate((len(word.space + word.key) for word in words), initial=0))
        keys = "".join(word.space + word.key for word in words)
        spans = divide(keys, (0, len(keys)), max(self.processor.usual_words, _LEAST_DIVISION))
        cuts = sorted({bisect_right(starts, start) - 1 for start, _ in spans} | {len(words)})
        return (words[start:end] for start, end in pairwise(cuts))

    def _within_token_limit(self, parts: list[Placed]) -> Iterator[Placed]:
        """`parts`, with those of too many tokens halved until they fit."""
        rows = self.processor.token_ids([_as_read(words) for _, words in parts]) if parts else []
        for (place, words), tokens in zip(parts, rows, strict=True):
            if len(tokens) <= self.processor.max_tokens or not (half := len(words) // 2):
                yield place, words
            else:
                yield from self._within_token_limit([(place, words[:half]), (place, words[half:])])

    def _rewrite(self, parts: list[list[Word]], weights: list[float], batch_size: int) -> list[Draft]:
        processor = self.processor
        endings = list(map(_open_ending, parts))
        texts = [
            _as_read(part) if ending is None else _as_read(part).removesuffix(ending) + "."
            for part, ending in zip(parts, endings, strict=True)
        ]
        sources = processor.token_ids(texts) if texts else []
        fitting = [at for at, tokens in enumerate(sources) if len(tokens) - 1 <= processor.max_tokens]
        trees = processor.parse([texts[at] for at in fitting]) if processor.syntax_vocabulary else []
        outputs = generate_ids(
            self.model,
            [sources[at] for at in fitting],
            [processor.syntax_ids(tree) for tree in trees],
            [self._style_id] * len(fitting),
            [weights[at] for at in fitting],
            batch_size,
        )
        drafts = [Draft(join_words(part), (Fault.TOO_LONG,)) for part in parts]
        for at, tokens in zip(fitting, outputs, strict=True):
            output = processor.decode(tokens, skip_special_tokens=True)
            if (ending := endings[at]) is not None:
                output = output.rstrip(".!") + ending
            text = apply_edits(parts[at], output, self._known, processor.lowercase)
            drafts[at] = Draft(text, (Fault.REPETITION,) if tokens[-1] != END_ID else () if text else (Fault.EMPTY,))
        return drafts


def _as_read(words: Sequence[Word]) -> str:
    return detokenise("".join(word.space + (STAND_IN if word.key == STAND_IN else word.text) for word in words))


def _open_ending(words: Sequence[Word]) -> str | None:
    """What a part ends with where a sentence has its full stop, which the model expects. None if it is closed."""
    last = words[-1].key
    return last if last in (",", ";", ":") else "" if last[-1].isalnum() else None
