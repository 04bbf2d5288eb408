"""Six style transfer benchmarks in one schema. Names load on first use, so importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from restyle.corpora.building import build_benchmark
    from restyle.corpora.catalogue import BENCHMARKS
    from restyle.corpora.exporting import export_redistributable
    from restyle.corpora.loading import load_benchmark
    from restyle.corpora.options import BuildOptions
    from restyle.corpora.provenance import Provenance, read_provenance
    from restyle.corpora.published import published_outputs

__all__ = [
    "BENCHMARKS",
    "BuildOptions",
    "Provenance",
    "build_benchmark",
    "export_redistributable",
    "load_benchmark",
    "published_outputs",
    "read_provenance",
]

_MODULES = {
    "BENCHMARKS": "catalogue",
    "BuildOptions": "options",
    "Provenance": "provenance",
    "build_benchmark": "building",
    "export_redistributable": "exporting",
    "load_benchmark": "loading",
    "published_outputs": "published",
    "read_provenance": "provenance",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
