"""A model-written toy corpus whose styles a tiny autoencoder learns in seconds."""

from itertools import product

from restyle.autoencoder.training import Labelled, TrainingSettings

THINGS = ("soup", "bread", "room", "waiter", "garden", "coffee", "music", "terrace", "salad", "cake")
FRAMES = ("the {} was {}.", "our {} is {} today.", "what a {1} {0}!", "i found the {} {}.", "their {} looks {}.")
OPINIONS = {"cold": ("freezing", "icy"), "mild": ("pleasant", "gentle"), "hot": ("burning", "boiling")}
ROWS = [
    (frame.format(thing, word), style)
    for style, words in OPINIONS.items()
    for frame, thing, word in product(FRAMES, THINGS, words)
]
REVIEWS = Labelled([text for text, _ in ROWS], [style for _, style in ROWS])
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "semantic_layers": 1,
    "num_hidden_layers": 1,
}
QUICK = {"steps": 12, "rounds": 1, "round_steps": 12, "drafts": 2, "batch_size": 16}
SETTINGS = TrainingSettings(word_vectors=None).changed(**SIZES, **QUICK)
OPTIONS = ["--word-vectors=none", "--quiet", *(f"--set={name}={value}" for name, value in (SIZES | QUICK).items())]


def write_csv(path, rows=ROWS, header="text,style"):
    path.write_text("\n".join([header, *map(",".join, rows)]) + "\n")
    return path
