"""The YAML or TOML block that may open a Markdown file."""

import re

_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*(?:\r\n|\r(?!\n)|\n)(?![\r\n]).*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z))?",
    re.DOTALL,
)


def body_start(markdown: str) -> int:
    """The offset just past any BOM and front matter."""
    match = _FRONT_MATTER.match(markdown)
    return match.end() if match else 0
