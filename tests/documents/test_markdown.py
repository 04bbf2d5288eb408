import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from restyle.documents import UNITS, Piece, split

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin, inline=False)

NOTES = """\
---
title: keep this
---
# «big news» #

«we shipped it.» «it took us a good long while to get
there!»[^1] **«do not touch.» «it bites.»**

«old title»
---

1. «first»
   - [x] «nested task»
\t- «tabbed»

> [!NOTE]
> «quoted»\\
> «after a break»

| «name» | «name» |
|:--|--:|
| «one»<br>«two» | 12 |

![keep this](a.png) [keep this](b.md)

[«read the whole of our guide»](guide.md "keep this")

```sh
keep this
```

    keep this

<div>
keep this
</div>

$$
keep this
$$

:::tip keep this
«a hint»
:::

## Keep this

## «custom anchor» {#keep-this-too}

- [keep this, as it quotes a heading](#keep-this)

[ref]: https://example.com "keep this"
[^1]: «a footnote»
"""


def pieces(text, **options):
    return split(text, markdown=True, **options).pieces


def rewritten(text, *rewrites):
    return split(text, markdown=True).join(rewrites)


def blocks(text):
    return [(t.type, t.tag, t.level, t.info, t.type != "inline" and t.content) for t in PARSER.parse(text)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_only_prose_is_rewritten(line_end, bom):
    parts = (bom + NOTES.replace("\n", line_end)).replace("»", "«").split("«")
    document = split("".join(parts), markdown=True)
    assert [piece.text for piece in document.pieces] == [" ".join(part.split()) for part in parts[1::2]]
    parts[1::2] = [part.upper() for part in parts[1::2]]
    assert document.join([piece.text.upper() for piece in document.pieces]) == "".join(parts)


@pytest.mark.parametrize(
    ("text", "protected"),
    [
        ("run ``a ` b. C`` now", ["``a ` b. C``"]),
        ("see [the docs](a_(b).md 'x') now", ["[the docs](a_(b).md 'x')"]),
        ("see [what we wrote about it. Twice](a.md) now", ["[", "](a.md)"]),
        ("**Note:** this is _not_ ~~bad~~", ["**Note:**", "_not_", "~~bad~~"]),
        ("it is ***not at all what we wanted*** here", ["*", "**", "**", "*"]),
        (
            "press <kbd>Ctrl</kbd> or <b>this one</b> ![icon](i.png) now",
            ["<kbd>Ctrl</kbd>", "<b>this one</b>", "![icon](i.png)"],
        ),
        ("you &amp; me \\* <https://a.b> at http://c.d/_e_f", ["&amp;", "\\*", "<https://a.b>", "http://c.d/_e_f"]),
        ("so $a. B$ holds[^n] in [[My note]]", ["$a. B$", "[^n]", "[[My note]]"]),
        ("pay $5 or $6 for snake_case * 2 [sic]", []),
    ],
)
def test_inline_markup_is_protected(text, protected):
    assert pieces(text) == [Piece(text, tuple(protected))]
    assert rewritten(text, text + " too") == text + " too"


def test_a_label_that_is_its_own_target_is_kept_whole():
    label = "[a label of more than four words]"
    assert pieces(f"see {label} now\n\n{label}: /a")[0].protected == (label,)


def test_short_lines_are_not_run_together():
    assert pieces("**Date:** Monday\n**Place:** the hall")[1].text == "**Place:** the hall"


def test_code_with_a_line_break_is_in_no_piece():
    assert pieces("type <code>a<br>b</code> twice") == [Piece("type"), Piece("twice")]


def test_paragraphs():
    assert pieces("> One here. Two\n> there.\n\n- Three. Four.", unit="paragraph") == [
        Piece("One here. Two there."),
        Piece("Three. Four."),
    ]


def test_emphasis_too_long_for_a_piece_stays_outside():
    found = pieces("so *" + "word " * 300 + "end* there")
    assert all("*" not in piece.text and len(piece.text.split()) <= 120 for piece in found)
    assert sum(len(piece.text.split()) for piece in found) == 303


def test_an_embedded_image_may_be_of_any_size():
    assert pieces(f"a chart\n\n![c](data:image/png;base64,{'A' * 200_000})") == [Piece("a chart")]


@pytest.mark.parametrize("template", ["{}", "# {}", "{}\n---", "- {}", "> {}", "| a |\n|---|\n| {} |", "**{} x**"])
@pytest.mark.parametrize(
    "rewrite",
    [
        "# a",
        "- a",
        "+ a",
        "1. a",
        "> a",
        "a | b",
        "a \\| b",
        "---",
        "```",
        "~~~",
        "<div>",
        "[a]: b",
        "a #",
        "*a* _b_",
        "a\\",
        "&lt;",
    ],
)
def test_a_rewrite_stays_text(template, rewrite):
    document = split(template.format("old"), markdown=True)
    rewrites = [piece.text.replace("old", rewrite) for piece in document.pieces]
    plain = PARSER.render(template.format("old"))
    assert PARSER.render(document.join(rewrites)) == plain.replace("old", PARSER.utils.escapeHtml(rewrite))


def test_a_rewrite_that_would_damage_markup_is_rejected_alone():
    document = split("put <!-- it --> first. see [docs](a.md) now. it is _bad_ here. bye", markdown=True)
    rewrites = ["<!-- it --> would open an HTML block.", "The link is lost.", "Emphasis is un_bad_.", "Goodbye."]
    assert document.rejected(rewrites) == [0, 1, 2]
    assert document.join(rewrites) == document.source.replace("bye", "Goodbye.")


MARKUP = [*'#>-+*_`|[]()<=:\\"!~$\t\0', "\n", "\n", "\n\n", "\r\n", " ", "    ", "1. ", "- ", "> ", "# ", "**", "```"]
MARKUP += [
    "---",
    "\n-|-\n",
    "[a]: /b",
    "[a]",
    "](c)",
    "[^1]: ",
    "<div>",
    "<b>",
    "</b>",
    "&amp;",
    *["word", " so. It "] * 6,
]
markup = st.lists(st.sampled_from(MARKUP), max_size=25).map("".join)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(markup, st.sampled_from(UNITS), st.data())
def test_any_rewrite_keeps_the_block_structure(text, unit, data):
    document = split(text, unit=unit, markdown=True)
    assert document.join([piece.text for piece in document.pieces]) == text
    rewrites = [" ".join([data.draw(markup), *piece.protected, data.draw(markup)]) for piece in document.pieces]
    assert blocks(document.join(rewrites)) == blocks(text)
