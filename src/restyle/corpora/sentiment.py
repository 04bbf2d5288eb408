"""Yelp and Amazon, as released by Li et al. (2018)."""

from restyle.corpora.cleaning import clean_amazon, clean_lowercase
from restyle.corpora.fetching import AbsentFileError
from restyle.corpora.joining import join_on_source
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import Row, make_rows
from restyle.corpora.splitting import balanced, distinct
from restyle.corpora.upstream import DUALRL, LI, LIU, SHEN, WU, UpstreamFile

STYLES = ("negative", "positive")
"""Indexed by the digit that ends a file's name. On a reference file, that digit is the style of the source."""

_CLEANERS = {"yelp": clean_lowercase, "amazon": clean_amazon}


def read_yelp(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    if split == "train" and options.stand_in:
        return distinct(_unpaired("yelp", reader, [_yelp_stand_in_files(digit) for digit in (0, 1)]))
    if split == "test":
        try:
            with reader.attempt():
                return [row for digit in (0, 1) for row in _rows("yelp", digit, _four_references(reader, digit))]
        except AbsentFileError:
            reader.qualifiers.append("one reference")
            reader.notes.append(
                f"has one reference, not four, so BLEU is far lower: add a copy of {DUALRL.github} with --source"
            )
    return _read_published("yelp", split, reader)


def read_amazon(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    if split == "train" and options.stand_in:
        files = [_amazon_stand_in_files(digit) for digit in (0, 1)]
        return balanced(distinct(_unpaired("amazon", reader, files)), STYLES)
    return _read_published("amazon", split, reader)


def reference_file(corpus: str, digit: int) -> UpstreamFile:
    return UpstreamFile(LI, f"data/{corpus}/reference.{digit}")


def _read_published(corpus: str, split: str, reader: Reader) -> list[Row]:
    if split == "test":
        return [row for digit in (0, 1) for row in _rows(corpus, digit, _one_reference(corpus, reader, digit))]
    stem = "dev" if split == "validation" else split
    return _unpaired(corpus, reader, [[_sentences(corpus, stem, digit)] for digit in (0, 1)])


def _sentences(corpus: str, stem: str, digit: int) -> UpstreamFile:
    return UpstreamFile(LI, f"data/{corpus}/sentiment.{stem}.{digit}")


def _rows(corpus: str, digit: int, lines: list[tuple[str, ...]]) -> list[Row]:
    return make_rows(lines, STYLES[digit], STYLES[1 - digit], _CLEANERS[corpus])


def _unpaired(corpus: str, reader: Reader, files_by_style: list[list[UpstreamFile]]) -> list[Row]:
    return [
        row
        for digit, files in enumerate(files_by_style)
        for file in files
        for row in _rows(corpus, digit, reader.aligned([file]))
    ]


def _one_reference(corpus: str, reader: Reader, digit: int) -> list[tuple[str, ...]]:
    """In the order of the test file. Amazon's reference file has another order, so join on its source column."""
    sources = [line for line in reader.lines(_sentences(corpus, "test", digit)) if line.strip()]
    file = reference_file(corpus, digit)
    rewrites, unused = join_on_source(sources, reader.table(file, width=2))
    if None in rewrites:
        raise reader.fault(file, f"there is no rewrite of the test sentence {sources[rewrites.index(None)][:60]!r}")
    if unused:
        raise reader.fault(_sentences(corpus, "test", digit), f"it lacks {unused} of the sentences in {file.path}")
    return [(source, rewrite or "") for source, rewrite in zip(sources, rewrites, strict=True)]


def _four_references(reader: Reader, digit: int) -> list[tuple[str, ...]]:
    """DualRL's first reference is Li et al.'s, tokenised again, so theirs is not added as a fifth."""
    references = [
        UpstreamFile(DUALRL, f"references/yelp/reference{index}.{digit}", "gbk" if (index, digit) == (2, 0) else None)
        for index in range(4)
    ]
    return reader.aligned([_sentences("yelp", "test", digit), *references])


def _yelp_stand_in_files(digit: int) -> list[UpstreamFile]:
    """Shen et al.'s dev files hold the whole of Li et al.'s test set, which the build then removes."""
    return [
        UpstreamFile(WU, f"processed_data_fusion_method/yelp/yelp.train.{digit}.unable.label"),
        *(UpstreamFile(SHEN, f"data/yelp/sentiment.{stem}.{digit}") for stem in ("dev", "test")),
    ]


def _amazon_stand_in_files(digit: int) -> list[UpstreamFile]:
    """The two sides are retrieved neighbours, not rewrites, so they are read as unpaired text."""
    name = ("merged_0_A_0", "merged_0_B_1")[digit]
    return [UpstreamFile(LIU, f"pseudo_paired_data_Amazon/{kind}_based/{name}") for kind in ("lexical", "semantic")]
