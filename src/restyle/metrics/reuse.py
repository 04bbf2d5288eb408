"""Loading each named judge once per process."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

Judge = TypeVar("Judge")


def load_once(load: Callable[[Any], Judge], judge: Any) -> Judge:
    """Names and folders are remembered, a folder until its files change. Objects are passed straight on."""
    if not isinstance(judge, str | Path):
        return load(judge)
    folder = Path(judge).expanduser()
    if not str(judge) or not folder.is_dir():
        return _remembered(load, str(judge), ())
    files = tuple(sorted((file.name, file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file()))
    return _remembered(load, str(folder.resolve()), files)


@lru_cache(maxsize=6)
def _remembered(load: Callable[[Any], Any], name: str, files: tuple[tuple[str, int], ...]) -> Any:
    return load(name)
