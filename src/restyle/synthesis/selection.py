"""Which pairs go into the prompt: semantic-structural sampling (section 3.3.1 of the paper)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from restyle.embedding import load_embedder
from restyle.scorer import StyleScorer
from restyle.synthesis.cleaning import SPLIT_ABOVE, Pair
from restyle.synthesis.edits import edit_rate
from restyle.synthesis.settings import Settings

SCREENED_SHARE = 0.1
CHOICES_PER_EXAMPLE = 3  # what screening leaves, at the least


class EmbeddedPairs:
    """Pairs, with each text embedded at most once by each embedder."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self.sources, self.targets = [source for source, _ in pairs], [target for _, target in pairs]
        self._sides: dict[str, np.ndarray] = {}

    def sides(self, embedder: str = "sentence") -> np.ndarray:
        """[2, pairs, dimension]: the sources' vectors and the targets'."""
        if embedder not in self._sides:
            vectors = load_embedder(embedder).embed([*self.sources, *self.targets]).numpy()
            self._sides[embedder] = vectors.reshape(2, len(self.pairs), vectors.shape[1])
        return self._sides[embedder]

    @cached_property
    def similarity(self) -> np.ndarray:
        """The cosine of each pair's two sides."""
        return np.einsum("pd,pd->p", *self.sides())

    def fit_scorer(self) -> StyleScorer:
        return StyleScorer.fit(self.sources, self.targets, vectors=np.concatenate(self.sides()))

    def clarity(self, scorer: StyleScorer) -> np.ndarray:
        """High for a pair that moves into the style, keeps its meaning, and edits no less than is usual."""
        vectors = np.concatenate(self.sides())
        before, after = scorer.probabilities([*self.sources, *self.targets], vectors=vectors).reshape(2, -1)
        edits = np.array([edit_rate(*pair) for pair in self.pairs]) + 1e-9
        return (after - before) * self.similarity.clip(0) * (edits / edits.mean()).clip(max=1) ** 2


@dataclass(frozen=True, eq=False)
class Selection:
    vectors: np.ndarray  # [pairs, dimension]
    centres: np.ndarray  # [examples, dimension]
    rows: list[int]  # the chosen pairs


def select(embedded: EmbeddedPairs, scorer: StyleScorer, settings: Settings) -> Selection:
    vectors = normalize(embedded.sides(settings.embedder).sum(0))
    count = min(settings.examples, len(vectors))
    rows = _candidates(embedded, scorer, count) if settings.screen else np.arange(len(vectors))
    if settings.selection == "random":
        rows = np.random.default_rng(settings.seed).choice(rows, count, replace=False)
        return Selection(vectors, vectors[rows], rows.tolist())
    centres = cluster_centres(vectors[rows], count, settings.seed)
    chosen: list[int] = []
    for centre in centres:
        ranked = rows[np.linalg.norm(vectors[rows] - centre, axis=1).argsort(stable=True)].tolist()
        free = [row for row in ranked if row not in chosen]
        taken = {embedded.sources[row] for row in chosen}
        chosen.append(next((row for row in free if embedded.sources[row] not in taken), free[0]))
    return Selection(vectors, centres, chosen)


def cluster_centres(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Algorithm 1, which draws each centre once, and then Lloyd's steps."""
    start, _ = kmeans_plusplus(vectors, count, random_state=seed, n_local_trials=1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct vectors than centres
        return KMeans(count, init=start, n_init=1).fit(vectors).cluster_centers_


def _candidates(embedded: EmbeddedPairs, scorer: StyleScorer, count: int) -> np.ndarray:
    """The clearest pairs, short ones first."""
    is_long = np.array([max(map(len, pair)) > SPLIT_ABOVE for pair in embedded.pairs])
    ranked = np.lexsort((-embedded.clarity(scorer), is_long))
    return ranked[: max(CHOICES_PER_EXAMPLE * count, round(SCREENED_SHARE * len(ranked)))]
