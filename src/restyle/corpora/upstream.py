"""Where each corpus is published, pinned to a commit and to the checksum of every file."""

import hashlib
import json
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Repository:
    key: str
    """Our short name for it."""
    github: str | None = None
    """"owner/name"; None for a corpus that is not public."""
    commit: str | None = None

    @property
    def folder_names(self) -> set[str]:
        """What a local copy may be called, in lower case: our key, a clone, or GitHub's unpacked archive."""
        if self.github is None:
            return {self.key.lower()}
        name = self.github.split("/")[1].lower()
        return {self.key, name, f"{name}-master", f"{name}-main", f"{name}-{self.commit}"}


LI = Repository("li2018", "lijuncen/Sentiment-and-Style-Transfer", "14a48fa3f49a5d0020083830901037a4640deab4")
DUALRL = Repository("dualrl", "luofuli/DualRL", "f412d903de683cf00ca471a1e413f916911a811c")
WU = Repository("yelp_train_subset", "IIEKES/MLM_transfer", "3acc042221c320803f95c3944588160306e98054")
SHEN = Repository("yelp_shen2017", "shentianxiao/language-style-transfer", "f078a9d342705ea62b04dd3ac5926d3467c2ac63")
LIU = Repository("amazon_train_subset", "seq-to-mind/semi-style-transfer", "0e1a3246ea600292be69691662cde84e72b39ae7")
SUZGUN = Repository("prompt_and_rerank", "suzgunmirac/prompt-and-rerank", "21d745ab21f1313c9c3dfc0588125fa57a20a1da")
PAVLICK = Repository("formality_pavlick", "IgorFreik/Formality_Detection", "83c3a0272017ab8d7d3a8344787d0c6d6b507050")
JHAMTANI = Repository(
    "shakespeare", "harsh19/Shakespearizing-Modern-English", "e2669eadf12b59573847ac725ce6ce685eff528d"
)
TURKCORPUS = Repository("turkcorpus", "cocoxu/simplification", "35570464faa28f8f64d75e1c35b6770048e04adc")
EASSE = Repository("easse", "feralvam/easse", "6a4352ec299ed03fda8ee45445ca43d9c7673e89")
GYAFC = Repository("GYAFC_Corpus")

DAI = Repository("outputs_style_transformer", "fastnlp/style-transformer", "5105cb58da8d121d1177d5a5ea38f7402df2b02b")
WANG = Repository(
    "outputs_wang2019", "Nrgeup/controllable-text-attribute-transfer", "561a7be2c3a7ea71281561ac76d50bc6a3b9036e"
)
RACOLN = Repository("outputs_racoln", "MovingKyu/RACoLN", "813df491bd893d0395802a1f2cafd02e4db5f5e2")
GST = Repository("outputs_gst", "agaralabs/transformer-drg-style-transfer", "7f1494bb8f3f89af71bbbeac716041f144e61d32")
NAST = Repository("outputs_nast", "thu-coai/NAST", "ef765d412f6e9a2ebdcc7d62c99ec2e883d0e17a")
LEWIS = Repository("outputs_lewis", "machelreid/lewis", "2e41d6d2087a1082ab3fcb18f84faa3198ec9711")
DIRR = Repository("outputs_dirr", "yixinL7/Direct-Style-Transfer", "9ff459e76dde143b5280ce9bf6669f8485b7cb66")
PROMPT_EDIT = Repository("outputs_prompt_edit", "MANGA-UOFA/Prompt-Edit", "ef5e2421f4f3e4d42afb313df61b47c91bb4771d")
TSTBENCH = Repository(
    "outputs_tstbench_chatgpt", "FayeXXX/A-Benchmark-of-Text-Style-Transfer", "2e9f1f082da0fbf090e5802909b8922595cbb191"
)

CHECKSUMS: dict[str, dict[str, str]] = json.loads(files("restyle.corpora").joinpath("checksums.json").read_bytes())
"""Repository key -> path -> "sha256:..." or "git-blob:..." (what `git hash-object` prints)."""


def has_checksum(content: bytes, checksum: str) -> bool:
    kind, digest = checksum.split(":")
    if kind == "git-blob":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
    return hashlib.sha256(content).hexdigest() == digest


@dataclass(frozen=True)
class UpstreamFile:
    repository: Repository
    path: str
    legacy_encoding: str | None = None
    """The encoding of the pinned file, where that is not UTF-8."""

    def __str__(self) -> str:
        return f"{self.path} of {self.repository.github or self.repository.key}"

    @property
    def checksum(self) -> str | None:
        return CHECKSUMS.get(self.repository.key, {}).get(self.path)

    def is_pinned(self, content: bytes) -> bool:
        """Whether these are upstream's bytes, give or take the line ends that git writes on Windows."""
        return self.checksum is not None and _same_lines(content, self.checksum)

    def is_namesake(self, content: bytes) -> bool:
        """Whether these are the bytes of another repository's file at the same path, as Shen's Yelp is to Li's."""
        others = (paths.get(self.path) for key, paths in CHECKSUMS.items() if key != self.repository.key)
        return any(_same_lines(content, checksum) for checksum in others if checksum)


def _same_lines(content: bytes, checksum: str) -> bool:
    return has_checksum(content, checksum) or has_checksum(content.replace(b"\r\n", b"\n"), checksum)
