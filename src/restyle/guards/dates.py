"""Dates and times of day. All patterns read lower-case text."""

import re
from collections.abc import Iterator

from restyle.guards.lexicon import word_set
from restyle.guards.mentions import Atom, Mention
from restyle.guards.numerals import BELOW_100, any_of, value_of

_MONTHS = "january february march april may june july august september october november december"
_MONTH_KEYS = [month[:3] for month in _MONTHS.split()]
_MONTH = any_of(f"{_MONTHS} {' '.join(_MONTH_KEYS)} sept") + r"\b"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|weds?|thu|thurs?|fri|sat|sun)\b"
_DAY = rf"(?:(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d\d\b|%)|{BELOW_100})"
_PM = r"(?:[ap]\.m\b\.?|pm\b|am\b(?!\si\b(?<=one\sam\si)))"
_DATE = re.compile(
    rf"""(?<![\w$£€])(?:
        (?P<iso>\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)|\d\d?/\d\d?)(?![\d/]|-\d)
        | (?P<past>half|quarter)\ (?P<towards>past|to)\ (?P<whole_hour>\d\d?\b|{BELOW_100})(?:\ ?(?P<late>{_PM}))?
        | (?P<hour>\d\d?(?!\d)|\d(?=\d\d\ ?{_PM})|{BELOW_100})
          (?:(?:[:h]|\.?(?=\d\d\ ?{_PM}))(?P<minute>[0-5]\d)(?::(?P<second>\d\d))?(?!\d))?
          (?:\ ?(?P<half>{_PM})|(?P<clock>\ o['’\ ]?clock|\ of\ the\ clock)|(?(minute)|(?!)))
        | (?:(?P<day>{_DAY})(?:\ day)?(?:\ of)?[\ -]?)?(?P<month>{_MONTH})
          (?(day)|(?:\.?\ ?(?:the\ )?(?P<later_day>{_DAY})(?!\ ?{_PM}|:\d))?)(?:\.?,?\ (?P<year>[12]\d{{3}})\b)?
        | (?P<weekday>{_WEEKDAY})
    )""".replace(BELOW_100, BELOW_100.replace("[ -]", r"[\ -]")),
    re.VERBOSE,
)
_SIGN = re.compile(rf"\d|clock|\b(?:{_MONTH}|{_WEEKDAY}|{_PM}(?<!i am)|half|quarter)")
_ALSO_WORDS = word_set("may march august mar jan sep dec mon sat sun wed weds")
_DATE_CUE = re.compile(r"\b(?:in|on|by|until|till?|since|next|last|this|every|early|late|mid|from|before|for)[ -]$")
_MID_SENTENCE = re.compile(r"[a-z,] \(?$")
_VERB_FOLLOWS = re.compile(r" (?:be|have|not|also|well|i|we|you|seem|take|need|help|cause|on|down)\b")
_RANGE = re.compile(r"\d ?(?:-|–|to|and|or|till?|until) ?$")

_HINTS = {
    ("half", "pm"): "afternoon evening tonight tonite 2nite 2night night eve arvo",
    ("half", "am"): "morning morn",
    ("time", "12:00"): "noon midday",
    ("time", "0:00"): "midnight",
    ("day", "tomorrow"): "tomorrow tmrw? tmw tomm?orr?ow? tomo 2mor\\w* 2moz 2mrw? morrow (?:next|following)\\sday",
    ("day", "yesterday"): "yesterday yday yester\\w+ last\\s(?:night|evening) previous\\sday",
}
_HINT = re.compile(r"\b(?:" + "|".join(f"({any_of(words)})" for words in _HINTS.values()) + r")\b")
_HINT_ATOMS = list(_HINTS)


def find_dates(text: str, lowered: str) -> Iterator[Mention]:
    for match in _DATE.finditer(lowered) if _SIGN.search(lowered) else ():
        if match["iso"]:
            yield _numeric_date(match)
        elif match["hour"] or match["past"]:
            yield _time(match)
        else:
            yield _worded_date(match, text)


def find_time_hints(lowered: str) -> Iterator[Mention]:
    """Words that support a time, as "evening" does "5 p.m.". Of these only "tomorrow" and "yesterday" must survive."""
    for match in _HINT.finditer(lowered):
        atom = _HINT_ATOMS[(match.lastindex or 1) - 1]
        yield Mention("hint", *match.span(), ((atom,),), firm=match.group() in ("tomorrow", "yesterday"))


def _number(numeral: str) -> Atom:
    return "number", value_of(numeral if numeral[0].isalpha() else str(int(numeral.rstrip("stndrh"))))


def _numeric_date(match: re.Match[str]) -> Mention:
    parts = [int(part) for part in re.split("[-/.]", match.group())]
    forms: list[tuple[Atom, ...]] = [(("digits", "/".join(map(str, parts))),)]
    year, pair = (parts[:1], parts[1:]) if parts[0] > 999 else (parts[2:], parts[:2])
    month, day = pair if parts[0] > 999 else sorted(pair)
    if 1 <= month <= 12 and (parts[0] > 999 or day > 12 or day == month):  # 3/4 is not read as either date
        years = [("number", str(each if each > 99 else 2000 + each)) for each in year]
        forms.append((("month", _MONTH_KEYS[month - 1]), ("number", str(day)), *years))
    if not year:
        forms.append((("number", "0.5"),) if pair == [1, 2] else tuple(("number", str(part)) for part in pair))
    return Mention("date" if year else "number", *match.span(), tuple(forms), firm=parts != [24, 7])


def _time(match: re.Match[str]) -> Mention:
    hour, minute = int(_number(match["hour"] or match["whole_hour"])[1]), int(match["minute"] or 0)
    if match["past"]:
        minute = 30 if match["past"] == "half" else 15
        hour, minute = (hour, minute) if match["towards"] == "past" else (hour - 1 or 12, 60 - minute)
    rest = f":{minute:02}" + (f":{match['second']}" if match["second"] else "")
    dial: Atom = ("time", f"{hour}{rest}") if rest != ":00" else ("number", str(hour))
    if not (marker := match["half"] or match["late"]):
        return Mention("time", *match.span(), ((dial,), (("time", f"{hour}{rest}"),)))
    half = marker[0] + "m"
    full = f"{hour % 12 + 12 * (half == 'pm')}{rest}"
    forms: list[tuple[Atom, ...]] = [(dial, (half, str(hour)))]
    if half == "pm" or hour == 12 or match.group().startswith("0"):  # unlike "17:00", "5:00" names no half
        forms.append((("time", full),))
    hinted = (dial, ("half", half))
    if _RANGE.search(match.string, max(0, match.start() - 9), match.start()):  # the "pm" of "5-7pm" serves both
        forms.append(hinted)
    return Mention("time", *match.span(), tuple(forms), hinted=hinted)


def _worded_date(match: re.Match[str], text: str) -> Mention:
    group = "month" if match["month"] else "weekday"
    word, (start, end) = match[group], match.span(group)
    numerals = [numeral for numeral in match.group("day", "later_day", "year") if numeral]
    firm = word not in _ALSO_WORDS
    if not firm:
        before = match.string[max(0, start - 12) : start]
        is_capitalised = text[start:end].istitle() and (word == "august" or bool(_MID_SENTENCE.search(before)))
        is_cued = any(numeral[0].isdigit() for numeral in numerals) or bool(_DATE_CUE.search(before))
        is_verb = bool(_VERB_FOLLOWS.match(match.string, end)) and not (is_capitalised and is_cued)
        is_word = word == "may" and before.endswith("this ") and not is_capitalised
        firm = (is_cued or (is_capitalised and word in ("may", "march", "august"))) and not (is_verb or is_word)
        firm = firm and not (word in ("sun", "sat") and before.endswith(("in ", "for ", "from ")))
        firm = firm or (bool(numerals) and text[start:end].istitle() and word != "may")
    if not firm:
        return Mention("date", start, end, (((group, word[:3]),),), firm=False)
    return Mention("date", *match.span(), (((group, word[:3]), *map(_number, numerals)),))
