"""Text that is not prose and must survive byte for byte: links, code, placeholders and markup."""

import re
from collections.abc import Iterable, Iterator

from restyle.errors import RestyleError

Span = tuple[str, int, int]  # kind, start, end

_DOMAINS = "com|org|net|edu|gov|io|dev|app|ai|co|info|biz|eu|uk|de|fr|ca|au|nl|ch|ly|gg|tv|xyz"
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|csv|tsv|jsonl?|ya?ml|toml|ini|cfg|conf|env|xml|html?|css|[jt]sx?|py|ipynb|rb|rs"
    "|java|cpp|php|sh|sql|log|lock|zip|tar|gz|exe|dll|dmg|apk|png|jpe?g|gif|svg|psd|mp[34]|wav|mov|bak|parquet"
)
_LINK_REST = r"(?:[^\s<>\"`()\[\]“”‘’«»\u3000-\u303f\uff00-\uffef]|\([^\s()]{0,200}+\)|\[[^\s\[\]]{0,200}+\])++"
_BRACED = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}){0,200}+\}"

# Every branch is bounded, or starts only where its run of characters does, so that a scan takes linear time.
_PATTERNS = {
    "code": r"(?<!`)(?:```(?s:.{1,5000}?)```|``[^\n]{1,1000}?``|(?<!\w)`[^`\n]{1,1000}+`)",
    "markup": r"""
        <[|｜][^<>\n]{1,60}?[|｜]> | <<\/?[A-Z_]{2,20}>> | <!--[^\n]{0,500}?-->
        | \[/?(?:INST|SYS|CLS|SEP|MASK|PAD|UNK)\]
        | </?(?:[A-Za-z][\w:.-]{0,60}+|\d{1,3}(?=/?>))(?:\s[^<>\n=]{1,60}+=[^<>\n]{1,500}+|\s?/)?>
        | &(?:[a-z]{2,8}|\#\d{2,6}|\#x[0-9a-f]{2,5});""",
    "placeholder": rf"""
        [$\#%]?{_BRACED} | <%[^\n]{{1,200}}?%> | \[\[[^\[\]\n]{{1,100}}+\]\] | \*\|[\w:]{{1,60}}+\|\*
        | <<[\w ]{{1,60}}+>> | \$\([^()\n]{{1,100}}+\) | ⟦[^⟦⟧\n]{{1,60}}+⟧
        | \[(?:[A-Z][A-Z0-9_ ]{{1,40}}+|[a-z]{{1,30}}+_\w{{1,30}}+|(?:[A-Z][a-z]{{1,20}}+\ ?){{1,3}})\](?![(\[])
        | %%?[A-Za-z_]\w{{2,60}}+%%?(?![sd]\b) | %\([\w.]{{1,60}}+\)[-+\#0]?\d{{0,3}}(?:\.\d{{1,3}})?[a-zA-Z]
        | (?<!\d)%(?:\d{{1,2}}\$)?[-+\#0]?\d{{0,3}}(?:\.\d{{1,3}})?(?:l{{0,2}}(?:[sd]|[iufgxr]\b)|[@YmHMSBb](?![a-z]))
        | (?<![\w%])%\d{{1,2}}\b | (?<!\w)\$[A-Za-z_]\w*+ | (?<![\w:/]):[a-z][a-z0-9_]{{2,40}}+:?(?![\w/])""",
    "email": r"(?<![\w.+%-])(?:mailto:)?[\w.+%-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)++",
    "url": rf"""
        (?<![a-zA-Z0-9])(?:[a-zA-Z][a-zA-Z0-9+]{{1,15}}+://|[wW]{{3}}\.){_LINK_REST}
        | (?<![\w.-])(?:[A-Za-z0-9-]{{1,63}}+\.){{1,8}}(?:{_DOMAINS})(?![\w-])(?::\d{{2,5}})?(?:/(?:{_LINK_REST})?)?""",
    "handle": r"""
        (?<![\w@])@[^\W\d]\w*+(?:[.@/-]\w++)*+ | (?<![\w&\#])\#[^\W\d][\w-]++ | (?<![\w/])r/\w{3,}+ | <[@\#]\w++>""",
    "path": rf"""
        (?<![\w\\])(?:[A-Za-z]:|\\\\[\w.-]++)(?:\\[\w.$~-]++)++\\?
        | (?<![\w/.~<])(?:~|\.\.?)?(?:/[\w.-]{{2,}}+)++/?
        | (?<![\w/\\.-])(?:[\w.-]++[/\\])*+(?:[\w-]*+\.){{1,6}}(?:{_EXTENSIONS})(?!\w)""",
    "identifier": r"""
        (?<![\w.:])(?:\w++(?:\.|::))*+[^\W\d]\w*+\((?:[\w.=]*+)(?<!\(s)(?<!\(es)\)
        | (?<![\w.])(?=\w{0,60}?[^\W_]_{1,3}+[^\W_]|__[a-z]{1,30}+__)\w++(?:\.\w++)*+
        | (?<![\w.])(?:v\d++(?:\.\d++)++|\d++(?:\.\d++){2,}+)(?:-?[a-z]++\d*+)?
        | (?<![\w-])--[a-z][\w-]++(?:=[\w./-]++)?(?<!-) | \b[a-z]{2,}+[A-Z][a-z]{2,}+\w*+""",
}
_LITERAL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.VERBOSE)
_SIGN = re.compile(r"[`<\[&{%$*⟦@#/\\_(]|[.:]\w|--|[a-z][A-Z]")  # every literal holds one, and most prose none
_OPEN_ENDED = frozenset({"url", "path", "identifier", "handle"})


def find_literals(text: str) -> Iterator[Span]:
    if not _SIGN.search(text):
        return
    for match in _LITERAL.finditer(text):
        kind, found = str(match.lastgroup), match.group()
        if kind in _OPEN_ENDED:
            found = found.rstrip(".,;:!?'*…")  # the sentence's punctuation
        yield kind, match.start(), match.start() + len(found)


def find_protected(text: str, protected: Iterable[str]) -> Iterator[Span]:
    if isinstance(protected, str):
        raise RestyleError(f"protected takes a list of substrings, not the string {protected!r}.")
    for substring in dict.fromkeys(filter(None, protected)):
        start = text.find(substring)
        while start >= 0:
            yield "protected", start, start + len(substring)
            start = text.find(substring, start + len(substring))


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text at its own length, with `spans` overwritten so that no later scan looks inside them."""
    pieces, position = [], 0
    for _, start, end in sorted(spans, key=lambda span: span[1]):
        if end > position:
            pieces += [text[position:start], "\ufffc" * (end - max(start, position))]
            position = end
    return "".join(pieces) + text[position:]
