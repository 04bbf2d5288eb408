"""Numbers, amounts and percentages. All patterns read lower-case text."""

import re
from collections.abc import Iterator

from restyle.guards.lexicon import by_spelling, word_set
from restyle.guards.mentions import Atom, Mention
from restyle.guards.numerals import CHAT_WORD, IN_DIGITS, IN_WORDS, any_of, fraction_value, is_chat_digit, value_of

_CURRENCIES = by_spelling(
    {
        "$": "$ us$ usd dollar dollars buck bucks",
        "£": "£ gbp quid pound pounds",
        "€": "€ eur euro euros",
        "¥": "¥ jpy yen cny yuan rmb",
        "₹": "₹ inr rupee rupees",
        "₩": "₩ krw",
        "₽": "₽ rouble roubles ruble rubles",
        "¢": "¢ cent cents",
        "%": "% percent pct",
        **{sign: sign for sign in word_set("₺ ₦ ₪ ₱ ₫ ₿ r$ a$ c$ chf cad aud nzd sek nok dkk pln mxn brl zar btc")},
    }
)
_UNITS = by_spelling(
    {
        "second": "sec secs second seconds",
        "minute": "min mins minute minutes",
        "hour": "h hr hrs hour hours",
        "day": "day days night nights",
        "week": "wk wks week weeks",
        "month": "mo mos month months",
        "year": "yr yrs year years",
        "mg": "mg milligram milligrams",
        "g": "g gram grams",
        "kg": "kg kgs kilo kilos kilogram kilograms",
        "lb": "lb lbs",
        "oz": "oz ounce ounces",
        "ml": "ml millilitre millilitres milliliter milliliters",
        "l": "litre litres liter liters",
        "mm": "mm millimetre millimetres millimeter millimeters",
        "cm": "cm centimetre centimetres centimeter centimeters",
        "m": "metre metres meter meters",
        "km": "km kilometre kilometres kilometer kilometers",
        "mile": "mi mile miles",
        "foot": "ft foot feet",
        "inch": "inch inches",
        **{size: size for size in word_set("kb mb gb tb")},
    }
)
_SIGNS = any_of(" ".join(re.escape(each) for each in _CURRENCIES if each != "%" and not each.isalpha()))
_CODES = "usd|gbp|eur|jpy|cny|inr|chf|cad|aud|nzd"
_MEASURE = any_of(" ".join(map(re.escape, _CURRENCIES)))
_QUANTITY = re.compile(
    rf"(?<![a-z0-9])(?:(?P<chat>{CHAT_WORD}|(?<=<)3\b)"
    rf"|(?P<code>(?!(?:{_CODES}|x)\d)[a-z]++\d[a-z0-9]*+|\d++(?!x\d)[a-z]++\d[a-z0-9]*+)"
    rf"|(?P<minus>(?<![^\s(])[-−]|minus |negative )?(?:(?P<sign>{_SIGNS}|{_CODES}) ?|x(?=\d))?"
    rf"(?P<numeral>{IN_DIGITS}(?<=\d)|{IN_WORDS})(?P<ordinal>(?:st|nd|rd|th)\b)?"
    r"(?:(?P<letter>k|m|bn?)\b| (?P<scale>dozen|hundred|thousand|grand|mil|bn|[mb]illion|trillion)\b)?"
    rf"(?:[ -]?(?P<measure>per cent\b|{_MEASURE}(?![a-z0-9]))(?: and (?P<cents>\d\d?|{IN_WORDS}) (?:cents|pence))?)?"
    r")|(?<=\dx)(?P<factor>\d++)|(?P<fraction>[¼-¾⅐-⅞])"
)
_NEXT_WORD, _LAST_WORD = re.compile(r"[ -]?([a-z]{1,30})"), re.compile(r"([a-z]+) $")
_RANGE = re.compile(rf" ?(?:-|–|to|and|or) ?{_SIGNS}?{IN_DIGITS}")
_VAGUE = word_set("one first second zero")
_IDIOM = re.compile(
    r"^(?:you|us|we|the) two |\bone (?:day|night|minute|second)$| (?:1|one) sec$|^a \w+ thanks|^a million $"
)
_HINTS = by_spelling(
    {
        "0": "none nil",
        "0.5": "half",
        "0.25": "quarter",
        "1": "once single",
        "2": "twice both couple pair twain double fortnight",
        "3": "thrice triple trio",
        "10": "decade tenner",
        "5": "fiver",
        "100": "century",
    }
)
_HINT = re.compile(rf"\b(?:({any_of(' '.join(_HINTS))})\b|(?:an?|per|every|each)(?= ([a-z]{{1,30}})))")


def find_quantities(lowered: str) -> Iterator[Mention]:
    last: Mention | None = None
    for match in _QUANTITY.finditer(lowered):
        if match["numeral"]:
            yield (last := _quantity(match, last))
        elif match["code"]:
            yield _code(match)
        elif not match["chat"]:
            value = fraction_value(match.group()) if match["fraction"] else value_of(match.group())
            yield Mention("number", *match.span(), ((("number", value),),))


def find_quantity_hints(lowered: str) -> Iterator[Mention]:
    """Words that can stand for a number: "both", "half", the "a" of "a ticket"."""
    for match in _HINT.finditer(lowered):
        atom = ("number", _HINTS[match[1]]) if match[1] else ("one", _UNITS.get(match[2], match[2]))
        yield Mention("hint", *match.span(), ((atom,),), firm=False)


def _code(match: re.Match[str]) -> Mention:
    """A code such as "q3" or "a320". It may be written apart: "ps5" and "PS 5"."""
    forms: list[tuple[Atom, ...]] = [(("code", match.group()),)]
    if parts := re.fullmatch(r"([a-z]+)(\d+)", match.group()):
        forms.append((("name", {"q": "quarter"}.get(parts[1], parts[1])), ("number", value_of(parts[2]))))
    return Mention("identifier", *match.span(), tuple(forms))


def _quantity(match: re.Match[str], last: Mention | None) -> Mention:
    text, (start, end), numeral = match.string, match.span(), match["numeral"]
    before = found[1] if (found := _LAST_WORD.search(text, max(0, start - 12), start)) else ""
    after = found[1] if (found := _NEXT_WORD.match(text, end)) else ""
    measure = _CURRENCIES.get(match["sign"] or match["measure"], "%" if match["measure"] else "")
    value = value_of(numeral, match["letter"] or match["scale"])
    if match["cents"] and value.isdigit():
        value = value_of(f"{value}.{value_of(match['cents']).lstrip('0'):0>2}")
    unit = "" if measure else _UNITS.get(after, "")

    atoms: list[Atom] = [("number", value)]
    if match["minus"] and (start or match["minus"] != "-"):
        atoms.append(("minus", value))
    forms = [(*atoms, (measure, value)) if measure else tuple(atoms)]
    if match["measure"] in ("pound", "pounds") and not match["sign"]:  # may be a weight
        forms.append(tuple(atoms))
    if measure and (_RANGE.match(text, end) or (last and _RANGE.fullmatch(text, last.end, match.end("numeral")))):
        forms.append((*atoms, ("range", measure)))
    if measure == "¢" and value.isdigit() and len(value) < 3:
        dollars = value_of(f"0.{value:0>2}")
        forms.append((("number", dollars), ("$", dollars)))
    if match["letter"] and not measure:  # "5m" may be metres and "4k" a screen
        forms.append((("number", value_of(numeral)),))
    if value == "1" and not measure:
        forms.append((("one", unit or after),))

    is_vague = numeral in _VAGUE and not (numeral == "one" and unit)
    is_idiom = bool(_IDIOM.search(f"{before} {match.group()} {after}")) or is_chat_digit(match.group(), before, after)
    firm = bool(measure or match["scale"]) or not (is_vague or is_idiom)
    kind = "percentage" if measure == "%" else "amount" if measure else "number"
    return Mention(kind, start, end, tuple(forms), firm, unit)
