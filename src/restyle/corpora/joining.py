"""Putting rewrites into the order of a test set by their source sentences."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from restyle.corpora.cleaning import sentence_key


def join_on_source(sources: Iterable[str], pairs: Iterable[Sequence[str]]) -> tuple[list[str | None], int]:
    """The rewrite of each source among the (source, rewrite) `pairs` or None, and how many pairs went unused.

    A source that occurs twice takes its rewrites in turn.
    """
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for source, rewrite in pairs:
        waiting[sentence_key(source)].append(rewrite)
    queues = (waiting[sentence_key(source)] for source in sources)
    rewrites = [queue.popleft() if queue else None for queue in queues]
    return rewrites, sum(map(len, waiting.values()))
