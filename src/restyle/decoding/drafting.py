"""Guess the next tokens from the input, since a rewrite mostly copies it."""

from restyle.decoding.context import Ids

LONGEST_MATCH = 3


def draft(source: Ids, output: Ids, limit: int) -> Ids:
    """Up to `limit` tokens that follow, in `source`, the place where `output` seems to be."""
    if limit <= 0:
        return ()
    for size in range(min(LONGEST_MATCH, len(output)), 0, -1):
        ends = [end for end in range(size, len(source)) if source[end - size : end] == output[-size:]]
        if ends:
            start = min(ends, key=lambda end: abs(end - len(output)))
            return source[start : start + limit]
    # The last tokens are new: suppose that they replaced as many, after the last one that was copied.
    for back in range(1, min(LONGEST_MATCH + 1, len(output))):
        if output[-1 - back] in source:
            start = source.index(output[-1 - back]) + 1 + back
            return source[start : start + limit]
    return source[len(output) : len(output) + limit]
