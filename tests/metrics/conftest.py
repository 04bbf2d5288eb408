import pytest

from restyle.metrics import NgramClassifier

THINGS = ["soup", "staff", "room", "coffee", "view", "bread"]
WORDS = {"positive": ["great", "lovely", "superb"], "negative": ["awful", "dreadful", "poor"]}


@pytest.fixture(scope="session")
def reviews():
    """Texts and their styles."""
    rows = [(f"the {thing} was {word} .", style) for style in WORDS for word in WORDS[style] for thing in THINGS]
    return [text for text, _ in rows], [style for _, style in rows]


@pytest.fixture(scope="session")
def sentiment(reviews, tmp_path_factory):
    """The folder of a fastText-style classifier."""
    folder = tmp_path_factory.mktemp("sentiment")
    NgramClassifier.train(*reviews).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of a random GPT-2, BERT encoder and BERT classifier, with a context of 16 words."""
    import torch
    import transformers as hf
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["<pad>", "<s>", "<unk>", "the", "was", ".", *THINGS, *WORDS["positive"], *WORDS["negative"]]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=core, bos_token="<s>", pad_token="<pad>", unk_token="<unk>")
    size = {"vocab_size": len(words), "hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    size |= {"max_position_embeddings": 16, "initializer_range": 0.2}
    bert = {**size, "intermediate_size": 32}
    torch.manual_seed(0)
    built = {
        "lm": hf.GPT2LMHeadModel(hf.GPT2Config(**size, bos_token_id=1, eos_token_id=1)),
        "encoder": hf.BertForMaskedLM(hf.BertConfig(**bert)),
        "classifier": hf.BertForSequenceClassification(hf.BertConfig(**bert)),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in built}
    for name, model in built.items():
        model.save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders
