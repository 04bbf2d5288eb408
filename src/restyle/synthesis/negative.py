"""The negative sample (section 3.4.1 of the paper): the chunk of an irrelevant text that is least like the prompt."""

import random
from functools import cache

from restyle.embedding import load_embedder
from restyle.prompt import chain
from restyle.style import Style
from restyle.style_files import BUILT_IN

CHUNK_CHARACTERS = 800


@cache
def irrelevant_chunks() -> tuple[str, ...]:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(chunk_size=CHUNK_CHARACTERS, chunk_overlap=0)
    return tuple(splitter.split_text((BUILT_IN / "irrelevant.txt").read_text(encoding="utf-8")))


def negative_sample(style: Style, method: str = "least-similar", seed: int = 0) -> str:
    if method == "none":
        return ""
    chunks = irrelevant_chunks()
    if method == "random":
        return random.Random(seed).choice(chunks)
    embedder = load_embedder(style.embedder)
    # Part by part, since a whole prompt is longer than an embedder reads.
    prompt = embedder.embed([style.instruction, *(chain(example, style.label) for example in style.examples)]).mean(0)
    return chunks[int((embedder.embed(chunks) @ prompt).argmin())]
