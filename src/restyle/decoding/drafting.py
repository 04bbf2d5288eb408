"""Guess the next tokens from the input, since a rewrite mostly copies it."""

from restyle.decoding.context import Ids

LONGEST_MATCH = 3


def copied_up_to(source: Ids, output: Ids) -> int | None:
    """The place in `source` of the token that would go on copying it, or None if the last token is no copy."""
    for size in range(min(LONGEST_MATCH, len(output)), 0, -1):
        ends = [end for end in range(size, len(source)) if source[end - size : end] == output[-size:]]
        if ends:
            return min(ends, key=lambda end: abs(end - len(output)))
    return None if output else 0


def draft(source: Ids, output: Ids, limit: int) -> Ids:
    """Up to `limit` tokens that follow, in `source`, the place where `output` seems to be."""
    if limit <= 0:
        return ()
    if (start := copied_up_to(source, output)) is not None:
        return source[start : start + limit]
    # The last tokens are new: suppose that they replaced as many, after the last one that was copied.
    for back in range(1, min(LONGEST_MATCH + 1, len(output))):
        if output[-1 - back] in source:
            start = source.index(output[-1 - back]) + 1 + back
            return source[start : start + limit]
    return source[len(output) : len(output) + limit]
