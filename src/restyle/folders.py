"""Writing an output folder so that a failed run never costs the one that was there."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from restyle.errors import RestyleError


def check_replaceable(folder: str | Path, marker: str) -> Path:
    """The folder's absolute path, provided it is new, empty, or an earlier output (it holds the file `marker`)."""
    path = Path(folder).expanduser().resolve()
    nearest = next(ancestor for ancestor in (path, *path.parents) if ancestor.exists())
    if not nearest.is_dir():
        raise RestyleError(f"{nearest} is a file, so {folder} cannot be written as a folder. Choose another name.")
    if path.is_dir() and any(path.iterdir()) and not (path / marker).is_file():
        raise RestyleError(f"{folder} is not empty and has no {marker}, so it is left alone. Choose a new folder.")
    return path


@contextmanager
def replacing(folder: str | Path, marker: str, owned: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty sibling of `folder`, whose files take their places in `folder` if the block succeeds.

    Old files that the block did not write again stay, except those matching an `owned` glob pattern: name
    there what an earlier run may have left and must not outlive it, such as "*.safetensors".
    """
    path = check_replaceable(folder, marker)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as scratch:
        staging = Path(scratch) / "new"
        staging.mkdir()
        yield staging
        _swap(staging, path, Path(scratch) / "old", owned)


def _swap(staging: Path, folder: Path, displaced: Path, owned: Iterable[str]) -> None:
    """Move file by file, so that `folder` may be the working directory or a mount point. Undone on any failure."""
    written = [file.relative_to(staging) for file in staging.rglob("*") if file.is_file()]
    outdated = [file.relative_to(folder) for pattern in owned for file in folder.glob(pattern) if file.is_file()]
    for name in written:
        if (folder / name).is_dir():
            raise RestyleError(f"{folder / name} is a folder, where a file has to be written. Move it away.")
    moves = [(folder / name, displaced / name) for name in {*written, *outdated} if (folder / name).exists()]
    moves += [(staging / name, folder / name) for name in written]
    folder.mkdir(exist_ok=True)
    with ExitStack() as undo:
        for origin, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(origin, destination)
            undo.callback(shutil.move, destination, origin)
        undo.pop_all()
