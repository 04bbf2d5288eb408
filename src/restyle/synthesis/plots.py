"""The cluster plot of the paper's Figure 2, and the tuning landscape."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin

from restyle.errors import RestyleError
from restyle.prompt import embed_pairs
from restyle.synthesis.cleaning import Pair, clean_pairs
from restyle.synthesis.learning import Learned
from restyle.synthesis.tuning import LOWEST_WEIGHT, Tuned
from restyle.tables import check_writable, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
MAX_POINTS = 4_000
_MARK = {"edgecolors": "white", "linewidths": 0.8, "zorder": 3}


def check_plot_path(path: str | Path) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        raise RestyleError(f"Cannot write a plot to {path}. End its name in one of {', '.join(FORMATS)}.")
    check_writable(path)


def plot_clusters(learned: Learned, path: str | Path | None = None, manual: Iterable[Pair] = ()) -> "Figure":
    """The pairs by cluster, with the chosen examples, as many random ones, and any `manual` choice of yours."""
    if (selection := learned.selection) is None or len(selection.vectors) < 2:
        raise RestyleError("This style was learned from fewer than two pairs, so there are no clusters to plot.")
    vectors, random = selection.vectors, np.random.default_rng(0)
    shown = vectors[random.permutation(len(vectors))[:MAX_POINTS]]
    project = PCA(2, random_state=0).fit(shown).transform
    figure, axes = _figure("First principal component", "Second principal component")
    clusters = pairwise_distances_argmin(shown, selection.centres)
    size = 8 if len(shown) > 500 else 30
    axes.scatter(*project(shown).T, c=clusters % 10, cmap="tab10", vmin=0, vmax=9, s=size, alpha=0.5, linewidths=0)
    drawn = random.choice(len(vectors), len(selection.rows), replace=False)
    axes.scatter(*project(vectors[selection.rows]).T, marker="*", s=300, c="black", label="chosen", **_MARK)
    axes.scatter(*project(vectors[drawn]).T, marker="X", s=100, c="dimgray", label="random", **_MARK)
    if pairs := clean_pairs(manual).items:
        own = embed_pairs(pairs, learned.style.embedder).numpy()
        axes.scatter(*project(own).T, marker="^", s=120, c="darkred", label="manual", **_MARK)
    axes.set_title(f"{len(vectors):,} pairs, {learned.style.embedder} embedder")
    axes.legend()
    return _saved(figure, path)


def plot_landscape(tuned: Tuned, path: str | Path | None = None) -> "Figure":
    """Each trial's score over alpha and beta, on a smoothed surface, and beside it over the copy bias."""
    from matplotlib.figure import Figure

    trials, best = tuned.trials, tuned.best
    weights = np.maximum([(trial.alpha, trial.beta) for trial in trials], LOWEST_WEIGHT)
    scores, biases = np.array([trial.score for trial in trials]), [trial.copy_bias for trial in trials]
    panels = 1 + (len(set(biases)) > 1)
    figure = Figure(figsize=(6 * panels, 5), layout="constrained")
    axes, *others = figure.subplots(1, panels, squeeze=False)[0]
    colours = {"cmap": "viridis", "vmin": 0, "vmax": max(scores.max(), 1e-6)}
    grid = np.meshgrid(*[np.geomspace(LOWEST_WEIGHT / 1.4, weights.max() * 1.4, 60)] * 2)
    axes.pcolormesh(*grid, _smoothed(np.log(weights), scores, np.log(grid)), shading="gouraud", **colours)
    figure.colorbar(axes.scatter(*weights.T, c=scores, s=70, **colours, **_MARK), label="style x meaning x fluency")
    axes.scatter(*weights[trials.index(best)], marker="*", s=260, c="red", label="best", **_MARK)
    axes.set(xscale="log", yscale="log", xlabel=f"alpha (0 is drawn at {LOWEST_WEIGHT:g})", ylabel="beta")
    axes.legend()
    for other in others:
        other.scatter(biases, scores, c=scores, s=70, **colours)
        other.scatter(best.copy_bias, best.score, marker="*", s=260, c="red", **_MARK)
        other.set(xlabel="copy bias", ylabel="score")
    return _saved(figure, path)


def _smoothed(points: np.ndarray, values: np.ndarray, grid: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """A Gaussian-weighted mean of the values at each place of the grid."""
    from scipy.special import softmax

    return softmax(-((np.stack(list(grid), -1)[..., None, :] - points) ** 2).sum(-1), axis=-1) @ values


def _figure(across: str, upward: str) -> tuple["Figure", Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5, 5.5), layout="constrained")
    return figure, figure.add_subplot(xlabel=across, ylabel=upward)


def _saved(figure: "Figure", path: str | Path | None) -> "Figure":
    if path is not None:
        check_plot_path(path)
        with writing(path) as draft:
            figure.savefig(draft, format=Path(path).suffix[1:].lower(), dpi=150)
    return figure
