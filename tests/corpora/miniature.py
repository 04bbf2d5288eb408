"""Tiny corpora of our own in the upstream repositories' layouts, with their quirks."""

import hashlib


def text(*lines, end="\n"):
    return "".join(line + end for line in lines).encode()


YELP_TEST = [["the soup was n't warm .", "the decor is grim ."], ["we loved the _num_ pies !", "kind staff ."]]
AMAZON_TEST = [["it won t charge . ", "i ve returned it . ", "the lid leaks . "], ["it s sturdy . ", "fits well . "]]
AMAZON_REWRITES = [["It charges.", "I've kept it.", "the lid seals"], ["it's flimsy", "Fits badly."]]


def _sentiment():
    files = {}
    for digit, mood in enumerate(("bad", "good")):
        for corpus in ("yelp", "amazon"):
            prefix = f"li2018/data/{corpus}/sentiment"
            files[f"{prefix}.dev.{digit}"] = text(f"{mood} parking .", f"{mood} hours .")
            held_out = [f"{mood} parking .", (YELP_TEST if corpus == "yelp" else AMAZON_TEST)[digit][0].upper()]
            files[f"{prefix}.train.{digit}"] = text(*(f"{mood} dish {n} ." for n in range(40)), *held_out)
        sources = YELP_TEST[digit]
        files[f"li2018/data/yelp/sentiment.test.{digit}"] = text(*sources)
        files[f"li2018/data/yelp/reference.{digit}"] = text(*(f"{s}\tLi's {digit}{n}" for n, s in enumerate(sources)))
        for index in range(4):
            rewrites = text(*(f"rewrite {index} of {digit}{n} ." for n in range(2)))
            files[f"dualrl/references/yelp/reference{index}.{digit}"] = rewrites.rstrip()
        files[f"li2018/data/amazon/sentiment.test.{digit}"] = text(*AMAZON_TEST[digit])
        pairs = [f"{s.strip()}\t{r}" for s, r in zip(AMAZON_TEST[digit], AMAZON_REWRITES[digit], strict=True)]
        files[f"li2018/data/amazon/reference.{digit}"] = text(*reversed(pairs))

        subset = f"yelp_train_subset/processed_data_fusion_method/yelp/yelp.train.{digit}.unable.label"
        files[subset] = text(f"{mood} .", f"{mood} .", "it is a cafe .", f"{mood} hours .")
        files[f"yelp_shen2017/data/yelp/sentiment.dev.{digit}"] = text(*sources, f"{mood} tea .")
        files[f"yelp_shen2017/data/yelp/sentiment.test.{digit}"] = text(f"{mood} cake .", "rewrite 3 of 01 .")
    files["dualrl/references/yelp/reference2.0"] = b"rewrite 2 of 00 .\nthe d\xa8\xa6cor is fine ."
    mined = "amazon_train_subset/pseudo_paired_data_Amazon"
    files[f"{mined}/lexical_based/merged_0_A_0"] = text("weak ,  thin .", "it broke .", "it rusts .", end="\r\n")
    files[f"{mined}/lexical_based/merged_0_B_1"] = text(*["strong ,  thick ."] * 3, end="\r\n")
    files[f"{mined}/semantic_based/merged_0_A_0"] = text("weak ,  thin .", "it wobbles .")
    files[f"{mined}/semantic_based/merged_0_B_1"] = text("strong ,  thick .", "it lasts .")
    return files


def _formality():
    files = {}
    for style, target in (("informal", "formal"), ("formal", "informal")):
        for domain in ("Entertainment_Music", "Family_Relationships"):
            prefix, tag = f"GYAFC_Corpus/{domain}", domain[0]
            files[f"{prefix}/train/{style}"] = text(*(f"{style} Train {tag}{n} !!" for n in range(3)))
            for split in ("tune", "test"):
                count = range(2 if style == "informal" else 1)
                files[f"{prefix}/{split}/{style}"] = text(*(f"{style} {split} {tag}{n}" for n in count))
                for index in range(4):
                    files[f"{prefix}/{split}/{target}.ref{index}"] = text(
                        *(f"{target} rewrite {index} of {split} {tag}{n}" for n in count)
                    )
        prefix = f"prompt_and_rerank/datasets/gyafc_clean/gt_{style}"
        files[f"{prefix}_input.txt"] = text(f"{style} question? ")
        files |= {f"{prefix}_output{index}.txt": text(f"{target} answer {index}") for index in range(4)}
    genres = {"answers": (9, 4), "blog": (3, 3), "email": (2, 2), "news": (1, 7)}
    for genre, (informal, formal) in genres.items():
        tail = "is n't an e - mail ." if genre in ("answers", "email") else "isn't a café."
        scores = [-2.0] * informal + [1.5] * formal + [0.2]
        lines = (f'{score}\t1.0,2.0\tid{n}\t{genre.title()} "{score} {n} {tail}' for n, score in enumerate(scores))
        files[f"formality_pavlick/data/{genre}"] = text(*lines).decode().encode("cp1252")
    return files


def _shakespeare():
    pairs = {
        "train": [
            ("Whither goest thou ?", "Where are you going ?"),
            ("Farewell .", "Farewell ."),
            ("Anon , sir !", "In a moment !"),
            ("Hark !", "Listen up !"),
        ],
        "valid": [("Hark !", "Listen !")],
        "test": [("Anon , sir !", "Coming , sir !"), ("Amen .", "Amen .")],
    }
    return {
        f"shakespeare/data/{split}.{side}.nltktok": text(*(pair[index] for pair in rows))
        for split, rows in pairs.items()
        for index, side in enumerate(("original", "modern"))
    }


def _complexity():
    files = {}
    for split, count in (("tune", 10), ("test", 2)):
        rows = [
            [*[f"The {split} edifice {n} is vast."] * 2, *(f"The {split} house {n} is big {k}." for k in range(7))]
            for n in range(count)
        ]
        for column, name in enumerate(["orig", *(f"simp.{index}" for index in range(8))]):
            path = f"easse/easse/resources/data/test_sets/turkcorpus/{split}.truecase.detok.{name}"
            files[path] = text(*(row[column] for row in rows)).rstrip()
        table = ("\t".join([str(n), *row]).replace(".", " .") for n, row in enumerate(rows))
        files[f"turkcorpus/data/turkcorpus/truecased/{split}.8turkers.organized.tsv"] = text(*table, end="\r\n")
    return files


FILES = _sentiment() | _formality() | _shakespeare() | _complexity()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def checksums(files):
    """Pins like the real ones: git's ids for Li et al.'s train files, and none for GYAFC."""
    pins = {}
    for name, content in files.items():
        repository, path = name.split("/", 1)
        if "sentiment.train" in path:
            pin = "git-blob:" + hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
        else:
            pin = "sha256:" + hashlib.sha256(content).hexdigest()
        if repository != "GYAFC_Corpus":
            pins.setdefault(repository, {})[path] = pin
    return pins
