"""The script that `evaluate.load` runs. The metric itself is in the restyle package."""

# Indented, the import escapes evaluate's own check, which would advise "pip install restyle".
try:
    from restyle.metrics.module import StyleTransfer
except ModuleNotFoundError as error:
    raise ImportError("This metric needs the restyle package. Run `pip install .` in a checkout of restyle.") from error

__all__ = ["StyleTransfer"]
