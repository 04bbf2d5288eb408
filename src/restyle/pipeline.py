"""Importing this registers `transformers.pipeline("style-transfer", style=...)`."""

from typing import Any

from transformers import AutoModelForCausalLM, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from restyle.errors import RestyleError
from restyle.rewriting.models import DEFAULT_MODEL
from restyle.rewriting.rewriter import Rewriter

TASK = "style-transfer"
_OPTIONS = ("style", "strength", "unit", "markdown", "progress")


class StyleTransferPipeline(Pipeline):
    """Gives {"text", "source", "flags"} for a string, and a list of those for several."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = _load_video_processor = False
    _latest: tuple[Any, Rewriter] | None = None

    def __call__(self, inputs: Any, **options: Any) -> Any:
        options = self._forward_params | options
        # A Rewriter batches by itself, so it gets all the texts at once.
        results = self._forward(inputs, batch_size=options.pop("batch_size", self._batch_size), **_checked(options))
        return self.postprocess(results)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {name: options[name] for name in _OPTIONS if name in options}, {}

    def preprocess(self, texts: Any) -> Any:
        return texts

    def _forward(self, texts: Any, style: Any = None, batch_size: int | None = None, **options: Any) -> Any:
        if style is None:
            raise RestyleError('Name a style, as in pipeline("style-transfer", style="formal").')
        latest = self._latest
        if latest is None or latest[0] != (style, batch_size):
            self._latest = latest = (
                (style, batch_size),
                Rewriter(style, self.model, self.tokenizer, batch_size=batch_size),
            )
        return latest[1](texts, **options)

    def postprocess(self, results: Any) -> Any:
        if isinstance(results, list):
            return [self.postprocess(result) for result in results]
        return {"text": results.text, "source": results.source, "flags": list(results.flags)}


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - set(_OPTIONS):
        raise RestyleError(f"{min(unknown)} is not an option of this pipeline. It takes {', '.join(_OPTIONS)}.")
    return options


PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=StyleTransferPipeline,
    pt_model=AutoModelForCausalLM,
    default={"model": (DEFAULT_MODEL, "main")},
    type="text",
)
