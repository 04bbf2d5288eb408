"""Running a transformers judge so that its verdicts do not depend on how the texts are batched."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode
from tqdm import tqdm
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from restyle.errors import RestyleError
from restyle.loading import load_model, load_tokenizer, tokenizer_of

_BATCH_TOKENS = 1024


def model_and_tokenizer(judge: Any, auto_class: Any) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """From a name, a folder, a pipeline, a model or a (model, tokenizer) pair.

    Names load in float32: in bfloat16 a score would depend on the batch.
    """
    if isinstance(judge, str | Path):
        model, report = _load_with_report(auto_class, judge)
        if report:
            raise RestyleError(
                f"'{judge}' has no trained weights for {sorted(report)[0]}, so its scores would be random. "
                "Name a model trained for this job, or train one with 'restyle classifier'."
            )
        return model, load_tokenizer(judge)
    if isinstance(judge, PreTrainedModel):
        if not judge.name_or_path:
            raise RestyleError("This model was not loaded by name, so give it with its tokenizer: (model, tokenizer).")
        return judge, tokenizer_of(judge)
    if isinstance(judge, tuple) and len(judge) == 2:
        return judge
    if hasattr(judge, "model") and hasattr(judge, "tokenizer"):
        return judge.model, judge.tokenizer
    raise RestyleError(f"Cannot judge with a {type(judge).__name__}. Give a name, a folder or (model, tokenizer).")


def _load_with_report(auto_class: Any, name: str | Path) -> tuple[PreTrainedModel, set[str]]:
    """The model, and the names of the weights that its checkpoint lacks."""
    missing: set[str] = set()

    class Reporting:
        @staticmethod
        def from_pretrained(*arguments: Any, **options: Any) -> PreTrainedModel:
            model, report = auto_class.from_pretrained(*arguments, output_loading_info=True, **options)
            missing.update(report["missing_keys"])
            return model

    return load_model(Reporting, name, dtype=torch.float32), missing


def describe(model: PreTrainedModel) -> str:
    """The model's name and a digest of a sample of every weight, which tells two trainings apart."""
    digest = hashlib.sha256()
    for weight in model.parameters():
        digest.update(weight.detach().flatten()[:64].float().cpu().numpy().tobytes())
    return f"{Path(model.name_or_path).name or type(model).__name__}@{digest.hexdigest()[:8]}"


def context_length(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    return min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", None) or 1024)


def unpadded_batches(
    sequences: Sequence[Sequence[int]], batch_size: int, label: str
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Row numbers and their ids [rows, length]. Rows of one length go together, so nothing is ever padded."""
    by_length = defaultdict(list)
    for row in sorted(range(len(sequences)), key=lambda row: list(sequences[row])):
        by_length[len(sequences[row])].append(row)
    with tqdm(total=len(sequences), desc=label, unit="text", disable=None, delay=2, leave=False) as bar:
        for length, rows in sorted(by_length.items()):
            step = max(1, min(batch_size, _BATCH_TOKENS // max(length, 1)))
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                yield batch, torch.tensor([sequences[row] for row in batch])
                bar.update(len(batch))


class _OneDnnProducts(TorchFunctionMode):
    """Send float32 linear layers to oneDNN. PyTorch's default, MKL, runs them at half the speed on AMD processors."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func in (linear, torch.addmm) and not kwargs and all(map(_is_plain_float32, args)):
            if func is linear:
                return _onednn_linear(*args)
            bias, inputs, weight = args
            if bias.shape == weight.shape[1:]:  # GPT-2's way to write a linear layer
                return _onednn_linear(inputs, weight.T, bias)
        return func(*args, **(kwargs or {}))


def _onednn_linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """The operator that torch.compile uses. The public way, `to_mkldnn`, spends a quarter of its time on copies."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _is_plain_float32(tensor: torch.Tensor | None) -> bool:
    if tensor is None:
        return True
    plain = type(tensor) in (torch.Tensor, torch.nn.Parameter)
    return plain and tensor.is_cpu and tensor.dtype == torch.float32 and tensor.numel() > 0


@contextmanager
def judging(model: PreTrainedModel) -> Iterator[None]:
    """No dropout and no gradients. A model in the middle of training is handed back as it came."""
    with ExitStack() as stack:
        stack.callback(model.train, model.training)
        model.eval()
        stack.enter_context(torch.no_grad())
        if model.device.type == "cpu" and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
            stack.enter_context(_OneDnnProducts())
        yield
