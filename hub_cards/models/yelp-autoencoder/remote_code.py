# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""Copying a class's source beside its weights, so that the folder loads where restyle is not installed."""

import re
import sys
from importlib import import_module
from os import PathLike
from pathlib import Path

_OWN_IMPORT = re.compile(r"^( *from )(restyle\.[\w.]+|\.\w+)(?= import )", re.MULTILINE)
_HEADER = "# Copied from the restyle package when this folder was saved.\n# ruff: noqa: I001\n"


def export_code(cls: type, folder: str | PathLike[str]) -> None:
    """Write `cls`'s module and all of ours that it needs. Remote code is one folder, so imports become relative."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    waiting, done = [cls.__module__], set()
    while waiting:
        module = sys.modules[waiting.pop()]
        if module in done:
            continue
        done.add(module)
        source = Path(str(module.__file__)).read_text("utf-8")
        waiting += [import_module(name, module.__package__).__name__ for _, name in _OWN_IMPORT.findall(source)]
        flat = _OWN_IMPORT.sub(lambda found: f"{found[1]}.{_last_name(found[2])}", source.removeprefix(_HEADER))
        Path(folder, f"{_last_name(module.__name__)}.py").write_text(_HEADER + flat, "utf-8")


def _last_name(module: str) -> str:
    return module.rpartition(".")[2]
