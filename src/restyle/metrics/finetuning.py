"""Fine-tuning the papers' judges: SynDec's RoBERTa classifier and Han & Sohn's GPT-2."""

import random
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    DataCollatorWithPadding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)

from restyle.errors import RestyleError
from restyle.folders import check_replaceable, replacing
from restyle.hardware import best_device, best_dtype
from restyle.loading import load_model, load_tokenizer
from restyle.metrics.inference import context_length
from restyle.metrics.labelled import group_by_style, sample_evenly
from restyle.metrics.perplexity import encode_after_start

MARKER = "config.json"
_MAX_TOKENS = 256
_NOT_SCORED = -100


@dataclass(frozen=True)
class FineTuning:
    """Training settings. The defaults suit a CPU; `max_rows=None` uses every row."""

    model: str = "FacebookAI/roberta-base"
    max_rows: int | None = 10_000
    epochs: int = 1
    batch_size: int = 32
    learning_rate: float = 3e-5
    train_embeddings: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("max_rows", "epochs", "batch_size", "learning_rate"):
            value = getattr(self, name)
            if value is not None and not 0 < value < float("inf"):
                raise RestyleError(f"{name} must be above 0, not {value}.")


ROBERTA = FineTuning()
SYNDEC_ROBERTA = FineTuning(
    "FacebookAI/roberta-large", max_rows=None, epochs=20, batch_size=16, learning_rate=2e-5, train_embeddings=True
)
GPT2 = FineTuning("openai-community/gpt2", learning_rate=1e-4)


def train_classifier(
    texts: Sequence[str], styles: Sequence[str], folder: str | Path, settings: FineTuning = ROBERTA
) -> None:
    """Save to `folder` an ordinary transformers classifier whose labels are the styles."""
    check_replaceable(folder, MARKER)
    groups = group_by_style(texts, styles)
    chosen, numbers = sample_evenly(groups, settings.max_rows, settings.seed)
    set_seed(settings.seed)
    tokenizer = load_tokenizer(settings.model)
    if tokenizer.pad_token is None:
        raise RestyleError(f"'{settings.model}' has no padding token. Start from an encoder, such as {ROBERTA.model}.")
    model = load_model(
        AutoModelForSequenceClassification,
        settings.model,
        dtype=torch.float32,
        id2label=dict(enumerate(groups)),
        label2id={style: number for number, style in enumerate(groups)},
        ignore_mismatched_sizes=True,
    )
    limit = min(_MAX_TOKENS, context_length(model, tokenizer))
    encoded = tokenizer(chosen, truncation=True, max_length=limit, split_special_tokens=True)["input_ids"]
    rows = [{"input_ids": ids, "labels": number} for ids, number in zip(encoded, numbers, strict=True)]
    _train(model, rows, DataCollatorWithPadding(tokenizer), settings)
    _save(model, load_tokenizer(settings.model), folder)


def train_language_model(texts: Sequence[str], folder: str | Path, settings: FineTuning = GPT2) -> None:
    """Save to `folder` a causal language model that has read `texts` as perplexity reads them."""
    check_replaceable(folder, MARKER)
    distinct = sorted({text.strip() for text in texts} - {""})
    if not distinct:
        raise RestyleError("There are no texts to train on. Check which column holds them.")
    chosen = random.Random(settings.seed).sample(distinct, min(len(distinct), settings.max_rows or len(distinct)))
    tokenizer = load_tokenizer(settings.model)
    model = load_model(AutoModelForCausalLM, settings.model, dtype=torch.float32)
    limit = min(_MAX_TOKENS, context_length(model, tokenizer))
    _train(model, [{"input_ids": ids[:limit]} for ids in encode_after_start(tokenizer, chosen)], _pad_right, settings)
    _save(model, tokenizer, folder)


def _pad_right(rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
    sequences = [torch.tensor(row["input_ids"]) for row in rows]
    labels = pad_sequence(sequences, batch_first=True, padding_value=_NOT_SCORED)
    return {"input_ids": labels.clamp(min=0), "attention_mask": (labels != _NOT_SCORED).long(), "labels": labels}


class _Progress(TrainerCallback):
    """A bar on stderr; the stock callbacks print to stdout."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar = tqdm(total=state.max_steps, desc="Training", unit="step", disable=None)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.bar.update()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.bar.close()


def _train(
    model: PreTrainedModel, rows: list[dict[str, Any]], collate: Callable[..., Any], settings: FineTuning
) -> None:
    model.get_input_embeddings().requires_grad_(settings.train_embeddings)
    device = best_device()
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            num_train_epochs=settings.epochs,
            per_device_train_batch_size=settings.batch_size,
            learning_rate=settings.learning_rate,
            warmup_steps=0.06,
            train_sampling_strategy="group_by_length",
            bf16=best_dtype(device) == torch.bfloat16,
            use_cpu=device.type == "cpu",
            seed=settings.seed,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = Trainer(model, arguments, train_dataset=rows, data_collator=collate, callbacks=[_Progress()])
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def _save(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: str | Path) -> None:
    with replacing(folder, MARKER, owned=["model*.safetensors*"]) as staging:
        model.save_pretrained(staging)
        tokenizer.save_pretrained(staging)
