"""Dependency parses as one batch of labelled, directed graphs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from spacy.strings import get_string_id
from spacy.tokens import Doc

UNCLASSIFIED = "dep"  # spaCy's label for "some relation"; it stands in for labels that the weights do not know


@dataclass(frozen=True, slots=True)
class Graphs:
    """G = (V, E) for many texts, with the nodes of all of them numbered in one sequence.

    Relation 2n is label n from head to dependent, 2n + 1 is its inverse, and the last relation joins each word to
    itself. A sentence's root is its own head, as in spaCy.
    """

    words: list[str]  # distinct, in lower case
    word_of_node: torch.Tensor  # [nodes] index into `words`
    nodes_per_text: torch.Tensor  # [texts]
    receivers: torch.Tensor  # [edges] i
    senders: torch.Tensor  # [edges] j
    relations: torch.Tensor  # [edges] r_ij, ascending

    @classmethod
    def from_parses(cls, parses: Sequence[Doc], labels: Sequence[str]) -> "Graphs":
        word_hashes, label_hashes, steps_to_head = np.concatenate(
            [parse.to_array(["LOWER", "DEP", "HEAD"]) for parse in parses]
        ).T
        distinct_words, word_of_node = np.unique(word_hashes, return_inverse=True)
        number_of = {get_string_id(label): number for number, label in enumerate(labels)}
        unclassified = labels.index(UNCLASSIFIED)
        label = np.array([number_of.get(key, unclassified) for key in label_hashes.tolist()], dtype=np.int64)

        node = np.arange(len(label))
        head = node + steps_to_head.astype(np.int64)
        has_head = head != node
        self_loop = np.full_like(node, 2 * len(labels))
        receivers = np.concatenate([node, head[has_head], node])
        senders = np.concatenate([head, node[has_head], node])
        relations = np.concatenate([2 * label, 2 * label[has_head] + 1, self_loop])
        order = np.argsort(relations, kind="stable")
        return cls(
            words=[parses[0].vocab.strings[key] for key in distinct_words.tolist()],
            word_of_node=torch.from_numpy(word_of_node),
            nodes_per_text=torch.tensor([len(parse) for parse in parses]),
            receivers=torch.from_numpy(receivers[order]),
            senders=torch.from_numpy(senders[order]),
            relations=torch.from_numpy(relations[order]),
        )

    @property
    def text_of_node(self) -> torch.Tensor:
        return torch.repeat_interleave(self.nodes_per_text)

    def average(self, states: torch.Tensor) -> torch.Tensor:
        """x = 1/|V| sum_j h_j: [nodes, width] to [texts, width]. A text with no words gets zeros."""
        sums = states.new_zeros(len(self.nodes_per_text), states.shape[1]).index_add_(0, self.text_of_node, states)
        return sums / self.nodes_per_text.clamp(min=1)[:, None]
