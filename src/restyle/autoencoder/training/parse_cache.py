"""Parses kept on disk, so that a text is parsed once however many runs read it."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from huggingface_hub import cached_assets_path, constants
from tqdm import tqdm

from restyle.parsing import load_pipeline
from restyle.syntax import parse

_FORMAT_VERSION = 1
_TEXTS_PER_COMMIT = 2048


def cached_parses(texts: Sequence[str], parser: str, progress: bool = False) -> list[str]:
    """Each text's linearised parse, with spaces between its tokens."""
    about = load_pipeline(parser).meta
    name = f"v{_FORMAT_VERSION}-{about['lang']}_{about['name']}-{about['version']}.sqlite"
    folder = cached_assets_path("restyle", "parses", assets_dir=constants.HF_ASSETS_CACHE)
    with closing(sqlite3.connect(folder / name, timeout=600)) as database:
        database.execute("create table if not exists parses (text text primary key, parse text) without rowid")

        def look_up(text: str) -> str | None:
            row = database.execute("select parse from parses where text = ?", (text,)).fetchone()
            return row and row[0]

        found = {text: parsed for text in texts if (parsed := look_up(text))}
        missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        with tqdm(total=len(missing), desc="Parsing", unit="text", disable=not (progress and missing)) as bar:
            for start in range(0, len(missing), _TEXTS_PER_COMMIT):
                block = missing[start : start + _TEXTS_PER_COMMIT]
                rows = [
                    (text, " ".join(tree.linearize())) for text, tree in zip(block, parse(block, parser), strict=True)
                ]
                with database:
                    database.executemany("insert or replace into parses values (?, ?)", rows)
                found.update(rows)
                bar.update(len(block))
    return [found[text] for text in texts]
