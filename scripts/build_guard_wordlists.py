"""Rebuild the guards' word lists from SCOWL, Faker's first names and the ISO 3166 country names.

    python scripts/build_guard_wordlists.py /usr/share/dict/scowl /usr/share/iso-codes/json

The two folders come with Debian's `scowl` and `iso-codes`. Faker must be importable.
"""

import argparse
import json
import re
import textwrap
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from restyle.guards import lexicon

FOLDER = Path(lexicon.__file__).parent / "wordlists"
LOCALES = "en_US en_GB en_IN en_KE en_NG es_ES it_IT pt_BR de_AT pl_PL sv_SE fr_CH".split()  # noqa: SIM905
BRANDS = lexicon.word_set("""
    google facebook instagram youtube netflix spotify whatsapp tiktok linkedin paypal airbnb ikea tesco walmart costco
    iphone ipad github microsoft samsung reddit venmo""")
# In a dictionary, but in today's text nearly always a name.
MOSTLY_NAMES = lexicon.word_set("""
    john peter maria japan anna laura harry henry sally tom tony jimmy joe mike nancy oliver ruth ben lisa berlin brazil
    canada chile morocco boston paris martin billy jenny molly ken ted terry victor alan jordan""")
SELDOM_NAMES = lexicon.word_set("autumn summer chance guy")
ALSO_NAMES = lexicon.word_set("apple amazon china turkey mark bill jack bob frank grace rose sue nick rob pat")


def scowl(folder: Path, kinds: Iterable[str], size: int) -> set[str]:
    paths = [path for kind in kinds for path in folder.glob(f"*-{kind}.*") if int(path.suffix[1:]) <= size]
    paths = [path for path in paths if path.name.startswith(("english", "american", "british-"))]
    return plain(word for path in paths for word in path.read_text(encoding="utf-8").split())


def plain(words: Iterable[str]) -> set[str]:
    return {word.lower() for word in words if re.fullmatch("[A-Za-z]{2,}", word)}


def first_names(locales: Iterable[str]) -> set[str]:
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in locales)
    return plain(name for provider in providers for name in provider.first_names)


def write(name: str, words: set[str]) -> None:
    (FOLDER / f"{name}.txt").write_text(textwrap.fill(" ".join(sorted(words)), 120) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scowl", type=Path)
    parser.add_argument("iso_codes", type=Path)
    folders = parser.parse_args()

    countries = json.loads((folders.iso_codes / "iso_3166-1.json").read_text(encoding="utf-8"))["3166-1"]
    english = scowl(folders.scowl, ["words"], 50) - MOSTLY_NAMES
    any_word = scowl(folders.scowl, ["words"], 60) | lexicon.word_list("informal") | lexicon.FUNCTION_WORDS
    names = first_names(LOCALES) | plain(country["name"] for country in countries) | scowl(folders.scowl, ["upper"], 40)
    upper = scowl(folders.scowl, ["upper"], 50)
    names |= {name for name in upper if 3 < len(name) < 11 and name[:-1] not in upper}
    calendar = {name for name in names if re.fullmatch(r"\w+days?|(janu|febru)ary|april|ju(ne|ly)|\w+[mo]ber", name)}
    write("names", {name for name in names - any_word - calendar if len(name) > 2} | BRANDS | MOSTLY_NAMES)
    write("ambiguous", (first_names(["en_US"]) & english | ALSO_NAMES) - lexicon.FUNCTION_WORDS - SELDOM_NAMES)

    bases: set[str] = set()
    for word in sorted(english, key=lambda word: (len(word), word)):
        if not lexicon.is_derived(word, bases):
            bases.add(word)
    write("words", bases)


if __name__ == "__main__":
    main()
