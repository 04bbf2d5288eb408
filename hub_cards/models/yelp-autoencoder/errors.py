# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""The one exception for input that a user can fix."""


class RestyleError(ValueError):
    """Bad input or settings. The message is one line that names the cause and the fix."""
