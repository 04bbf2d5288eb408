# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""Load the spaCy pipeline that gives dependency parses."""

import os
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from .errors import RestyleError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINE = "en_core_web_sm"

_NEVER_NEEDED = ("ner", "lemmatizer", "senter")
_TAGGING = ("tagger", "morphologizer", "attribute_ruler")
_loading = Lock()


def load_pipeline(
    name_or_folder: str | os.PathLike[str] = DEFAULT_PIPELINE, *, tags: bool = True, alternative: str | None = None
) -> "Language":
    """A parser, loaded once per process and shared, so do not change it.

    With `tags=False` it sets heads and relations only, which is faster. `alternative` ends the error for a missing
    pipeline with what else the user can do, such as "use --embedder sentence".
    """
    name = os.fspath(name_or_folder)
    otherwise = f", or {alternative}." if alternative else "."
    try:
        with _loading:
            pipeline = _load(name, tags)
    except (OSError, ValueError, TypeError, AttributeError) as error:  # the last two: a package that is no pipeline
        if name.isidentifier() and not os.path.exists(name):
            problem = f"The spaCy pipeline '{name}' is not installed. Run `python -m spacy download {name}`"
        else:
            problem = (
                f"Cannot load a spaCy pipeline from '{name}'. Give a folder that holds its config.cfg and weights, "
                f"or run `python -m spacy download {DEFAULT_PIPELINE}` and give that name"
            )
        raise RestyleError(problem + otherwise) from error
    if not any("token.dep" in pipeline.get_pipe_meta(component).assigns for component in pipeline.pipe_names):
        raise RestyleError(f"The spaCy pipeline '{name}' has no parser. Use one such as {DEFAULT_PIPELINE}{otherwise}")
    return pipeline


@cache
def _load(name: str, tags: bool) -> "Language":
    import spacy

    return spacy.load(name, exclude=_NEVER_NEEDED if tags else _NEVER_NEEDED + _TAGGING)
