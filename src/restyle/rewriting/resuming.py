"""Which journal belongs to a job, so that a changed input or setting never meets old results."""

import glob
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SUFFIX = ".progress"


@contextmanager
def journal_beside(output: str, source: Path | None, settings: str) -> Iterator[Path]:
    """Yield the path of this job's journal. Once the block succeeds, all journals of `output` are removed."""
    digest = hashlib.sha256(settings.encode())
    if source is not None and source.is_file():
        with source.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    target = Path(output).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    yield target.with_name(f".{target.name}.{digest.hexdigest()[:16]}{_SUFFIX}")
    for journal in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 16}{_SUFFIX}*"):
        journal.unlink()
