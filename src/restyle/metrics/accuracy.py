"""Whether one classifier, or each of several, sees the target style in an output."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from restyle.errors import RestyleError
from restyle.metrics.classifiers import Classifier, load_classifier

_BETWEEN_STYLES = re.compile(r"[\s+,/_-]+")


def load_panel(classifier: Any) -> dict[str, Classifier]:
    """One classifier, a list of them (named 1, 2, ...) or a dict of them by name."""
    if isinstance(classifier, tuple) and not (classifier and hasattr(classifier[0], "config")):
        raise RestyleError("A tuple is read as (model, tokenizer). Give several classifiers as a list.")
    if isinstance(classifier, list):
        classifier = dict(enumerate(classifier, 1))
    if not isinstance(classifier, Mapping):
        classifier = {1: classifier}
    if not classifier:
        raise RestyleError("The list of classifiers is empty. Give at least one, or None.")
    return {str(name): load_classifier(member) for name, member in classifier.items()}


def style_hits(
    panel: dict[str, Classifier], predictions: Sequence[str], targets: Sequence[str], labels: Mapping[str, str]
) -> dict[str, np.ndarray]:
    """For each classifier, which outputs it gives their (case-folded) target style. An empty output has no style."""
    renamed = {style.casefold(): str(label).casefold() for style, label in labels.items()}
    wanted = {target: _wanted_labels(target, list(panel.values()), renamed) for target in dict.fromkeys(targets)}
    texts = sorted(set(predictions) - {""})
    hits = {}
    for name, classifier in panel.items():
        seen = dict(zip(texts, classifier.predict(texts) if texts else [], strict=True))
        pairs = zip(predictions, targets, strict=True)
        hits[name] = np.array([bool(text) and seen[text].casefold() in wanted[target] for text, target in pairs])
    return hits


def _wanted_labels(target: str, classifiers: list[Classifier], renamed: Mapping[str, str]) -> set[str]:
    """The labels that count as this target. For several classifiers it may join one of each: "positive+modern"."""
    known = [{label.casefold() for label in classifier.labels} for classifier in classifiers]
    readings = [[target]] if len(classifiers) == 1 else [target.split("+"), _BETWEEN_STYLES.split(target)]
    for parts in readings:
        wanted = {renamed.get(part.strip(), part.strip()) for part in parts}
        each_has_one = all(len(wanted & labels) == 1 for labels in known if labels)
        all_are_judged = not all(known) or wanted <= set().union(*known)
        if each_has_one and all_are_judged and (all(known) or parts is readings[-1]):
            return wanted
    choices = " and ".join(f"[{', '.join(classifier.labels)}]" for classifier in classifiers)
    raise RestyleError(
        f"The target style '{target}' does not name exactly one label of each classifier: {choices}. "
        "Use those names, or map a style to a label with labels={STYLE: LABEL} (--label STYLE=LABEL)."
    )
