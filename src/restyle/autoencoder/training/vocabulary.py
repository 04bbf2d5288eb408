"""Learning a corpus's BPE tokens, and the vectors that they start from."""

from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from restyle.autoencoder.processing import END_ID, SPECIAL_TOKENS
from restyle.embedding.word_vectors import WordVectors
from restyle.errors import RestyleError

_WORD = r" ?\w+(?:'\w+)*| ?[^\s\w]+"


def learn_tokenizer(texts: Sequence[str], size: int) -> PreTrainedTokenizerFast:
    """BPE over bytes, so that any text can be written. Text that looks like a special token stays text."""
    bpe = Tokenizer(models.BPE())
    bpe.normalizer = normalizers.Prepend(" ")
    bpe.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(_WORD), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    bpe.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Strip(" ", left=1)])
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        show_progress=False,
        special_tokens=list(SPECIAL_TOKENS),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    bpe.train_from_iterator(texts, trainer)
    pad, start, end, mask = SPECIAL_TOKENS
    bpe.post_processor = processors.TemplateProcessing(f"$A {end}", special_tokens=[(end, END_ID)])
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, pad_token=pad, bos_token=start, eos_token=end, mask_token=mask, split_special_tokens=True
    )


def spellings(tokenizer: PreTrainedTokenizerFast) -> list[str]:
    """Each token's text, with its leading space if it has one."""
    as_text = decoders.ByteLevel()
    return [as_text.decode([token]) for token in tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))]


@torch.no_grad()
def start_from_word_vectors(embeddings: Tensor, tokenizer: PreTrainedTokenizerFast, source: str) -> None:
    """Overwrite the rows of whole words that `source` knows. Wider vectors are cut to their principal components."""
    words = {number: text[1:] for number, text in enumerate(spellings(tokenizer)) if text[0] == " " and text[1:]}
    if Path(source).is_file():
        known = _read_glove(source, {*words.values(), *map(str.lower, words.values())})
        found = {number: known.get(word, known.get(word.lower())) for number, word in words.items()}
        rows = [number for number, vector in found.items() if vector]
        if len(rows) < 2:
            raise RestyleError(
                f"{source} has no vectors for the words of these texts. Give a GloVe file in their language."
            )
        vectors = torch.tensor([found[number] for number in rows])
    else:
        rows = [number for number, word in words.items() if word.isalpha()]
        vectors = WordVectors(source)([words[number] for number in rows])
    vectors = vectors - vectors.mean(0)
    if vectors.shape[1] > embeddings.shape[1]:
        vectors = vectors @ torch.linalg.svd(vectors).Vh[: embeddings.shape[1]].T
    embeddings[rows, : vectors.shape[1]] = torch.nn.functional.normalize(vectors)


def _read_glove(path: str, wanted: set[str]) -> dict[str, list[float]]:
    vectors: dict[str, list[float]] = {}
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            word, _, numbers = line.partition(" ")
            if word in wanted and word not in vectors:
                try:
                    vectors[word] = [float(number) for number in numbers.split()]
                except ValueError:  # glove.840B has entries with spaces, such as "at name@domain.com"
                    continue
    if len(set(map(len, vectors.values()))) > 1:
        raise RestyleError(
            f"The vectors in {path} differ in length. Give a file with a word and its numbers on each line."
        )
    return vectors
