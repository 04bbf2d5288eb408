"""Writing a rewrite into Markdown so that its own characters stay text."""

import re

from restyle.documents.document import Piece

_INLINE_MARKUP = re.compile(
    r"[`\[\]]|\\(?![\w\s])|\\(?=_)|<(?=\S)|&(?=#?\w+;)|~(?=~)|(?<=~)~|\$(?![\d\s])"
    r"|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])"
)
# Each match ends just before the character to escape.
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=>|(?:#{1,6}|[-+*])(?:\s|$)|[-=:|\s]+$|:::|!!!)")
_CLOSING_HASHES = re.compile(r"(?<=\s)(?=#+$)")


def escape(rewrite: str, piece: Piece, *, starts_line: bool, pipe: str) -> str | None:
    """`rewrite` as Markdown, with `pipe` for each free `|`. None if it lacks one of the piece's protected parts."""
    parts, source_parts = piece.partition(rewrite), piece.partition(piece.text)
    if len(parts) < len(source_parts):
        return None
    # Characters that the author could leave bare, as in "[sic]", can stay so.
    bare = _INLINE_MARKUP.findall("\0".join(parts[::2])) == _INLINE_MARKUP.findall("\0".join(source_parts[::2]))
    parts[::2] = [(free if bare else _INLINE_MARKUP.sub(r"\\\g<0>", free)).replace("|", pipe) for free in parts[::2]]
    text = "".join(parts)
    if starts_line and (start := _BLOCK_START.match(text)):
        text = f"{start[0]}\\{text[start.end() :]}"
    return _CLOSING_HASHES.sub(r"\\", text)
