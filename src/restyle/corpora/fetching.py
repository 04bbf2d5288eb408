"""Getting the bytes of an upstream file: by download, or from a local copy."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from restyle.corpora.upstream import UpstreamFile
from restyle.errors import RestyleError

GITHUB = "https://raw.githubusercontent.com"
MIRROR_VARIABLE = "RESTYLE_DATA_MIRROR"
LARGEST_DOWNLOAD = 200 * 2**20
TIMEOUT_SECONDS = 30

Folders = str | Path | Iterable[str | Path]


class AbsentFileError(RestyleError):
    """A file is not to be had, which leaves out the split that needs it."""


@dataclass(frozen=True)
class Fetched:
    content: bytes
    location: str
    """What to call the file in a message."""


class Source(Protocol):
    def fetch(self, file: UpstreamFile) -> Fetched: ...


def open_source(folders: Folders) -> Source:
    """The local copies named, or upstream itself if there are none."""
    copies = [folders] if isinstance(folders, str | os.PathLike) else list(folders or ())
    return LocalCopy(copies) if copies else Download()


class Download:
    """Upstream at the pinned commit. Only checked files enter the cache, and they are checked again on use."""

    def __init__(self) -> None:
        from huggingface_hub import constants

        self.base_url = (os.environ.get(MIRROR_VARIABLE) or GITHUB).rstrip("/")
        self.cache = Path(constants.HF_ASSETS_CACHE) / "restyle" / "corpora"

    def fetch(self, file: UpstreamFile) -> Fetched:
        if file.checksum is None:
            raise AbsentFileError(f"{file} cannot be downloaded")
        cached = self.cache / file.checksum.replace(":", "-")
        if cached.is_file() and file.is_pinned(content := cached.read_bytes()):
            return Fetched(content, str(file))
        url = f"{self.base_url}/{file.repository.github}/{file.repository.commit}/{file.path}"
        content = _download(url)
        if not file.is_pinned(content):
            raise RestyleError(
                f"{url} does not have the pinned checksum {file.checksum}: it was damaged or replaced on the way. "
                "Try again, or pass a local copy with --source."
            )
        self.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            partial = Path(scratch) / cached.name
            partial.write_bytes(content)
            partial.replace(cached)
        return Fetched(content, str(file))


def _download(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    from huggingface_hub import is_offline_mode

    advice = f"pass a local copy with --source, or name a mirror in {MIRROR_VARIABLE}."
    if is_offline_mode():
        raise RestyleError(f"{url} is not cached and HF_HUB_OFFLINE is set. Unset it, or pass --source.")
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            return response.read(LARGEST_DOWNLOAD)
    except (OSError, HTTPException, ValueError) as error:
        raise RestyleError(f"Could not download {url} ({error}). Check the connection, {advice}") from error


class LocalCopy:
    """Folders that each are a copy of one repository, or hold such copies by name. Never uses the network."""

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self.folders = [Path(folder).expanduser() for folder in folders]
        for folder in self.folders:
            if not folder.is_dir():
                raise RestyleError(f"The source {folder} is not a folder. Give an unpacked copy of the repository.")

    def fetch(self, file: UpstreamFile) -> Fetched:
        found = [Fetched(path.read_bytes(), str(path)) for path in self._places(file) if path.is_file()]
        pinned = [candidate for candidate in found if file.is_pinned(candidate.content)]
        if usable := pinned or [candidate for candidate in found if not file.is_namesake(candidate.content)]:
            return usable[0]
        namesake = f" ({found[0].location} is another corpus with the same file names)" if found else ""
        raise AbsentFileError(f"{file} is not in the local copy{namesake}")

    def _places(self, file: UpstreamFile) -> Iterator[Path]:
        for folder in self.folders:
            copies = sorted(child for child in folder.iterdir() if child.name.lower() in file.repository.folder_names)
            yield from (root / file.path for root in (*copies, folder))
