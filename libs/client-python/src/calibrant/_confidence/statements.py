"""The phrases in which a speaker states a confidence, and the number that each gives."""

import re
from enum import IntEnum
from typing import NamedTuple


class Form(IntEnum):
    """How plainly a number is given as the speaker's confidence, most plainly first."""

    OVERALL = 0
    LABELLED = 1
    PROSE = 2
    PROBABILITY = 3
    RATING = 4


class Statement(NamedTuple):
    start: int
    form: Form
    # None for a range, or a number that is out of bounds or on an unclear scale.
    value: float | None


_NUMBER = r"(?:0,\d+|\d{1,3},\d+(?= ?%)|(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?)"
_PERCENT = r" ?(?:\\?%|per ?cent)"
_VALUE = rf"(?P<value>{_NUMBER})(?:(?P<percent>{_PERCENT})| ?(?:/|out of) ?(?P<out_of>{_NUMBER}))?"
_HEDGE = r"(?:(?:about|around|approximately|roughly|only|~|≈) ?)?"
_NOUN = r"(?:confidence|certainty)(?: ?(?:score|level|rating|value|estimate))?"
_TOPIC = r"(?: in (?:this|that|my|the) (?:answer|guess))?"
_SCALE = r"(?P<scale> ?[(\[][^()\[\]\n]{1,30}[)\]]| ?percent(?:age)?| ?pct| ?%)?"
_IN_WORDS = r"(?:(?:very )?(?:high|medium|moderate|low)[ ,(-]{1,3})?"
_FIELD = _SCALE + r"""["']? ?(?:[:=>–—]|- )\s{0,4}""" + _IN_WORDS + r"""["'\[{]?""" + _HEDGE + _VALUE
_CLAUSE = r"(?:^|[\n(]|[.,;] )"
# Any other word before "confidence" makes it the confidence of something else.
_OWN = (
    r"(?:a|the|my|our|final|overall|revised|updated|answer|prediction|response|model|self|stated|estimated"
    r"|(?:level|degree) of)"
)

_FORMS = [
    (Form.LABELLED, rf"\b{_NOUN}{_TOPIC}{_FIELD}"),
    (Form.LABELLED, rf"(?<![^\n])[# ]{{0,7}}{_NOUN}{_SCALE}\s{{1,4}}{_VALUE}(?= ?(?:\n|$))"),
    (
        Form.PROSE,
        rf"(?:\bmy (?:overall |final )?|{_CLAUSE}){_NOUN}{_TOPIC}"
        rf" (?:is |at |of |would be |as )?{_HEDGE}{_VALUE}",
    ),
    (Form.PROSE, rf"\bwith (?:a )?confidence(?: score)? (?:of )?{_HEDGE}{_VALUE}"),
    (
        Form.PROSE,
        rf"(?:\bi(?: am|['’]m| feel) |{_CLAUSE}){_HEDGE}(?={_NUMBER}{_PERCENT}){_VALUE}"
        r" (?:confident|sure|certain)\b",
    ),
    (Form.PROSE, rf"(?:\bwith |\(|, ){_HEDGE}{_VALUE} (?:confidence|certainty)(?= ?(?:[.)\n]|$))"),
    (Form.PROBABILITY, rf"""(?:^|[\n"']|\. )probability(?: correct)?{_FIELD}"""),
    # A rating that is the whole reply. Any other bare number could as well be the answer.
    (Form.RATING, rf"^(?P<value>{_NUMBER}) ?(?:/|out of) ?(?P<out_of>100?)\.?\s*$"),
]

_KEYS = [
    re.compile(name + _SCALE)
    for name in (_NOUN + _TOPIC, f"(?:{_OWN} ?){{1,3}}{_NOUN}", "probability(?: correct)?")
]
_MEMBER = re.compile(rf"[a-z ]+?{_FIELD}", re.A)

_RANGE_OR_LONGER_NUMBER = r" ?(?:[-–~〜]|to|or) ?\.?\d+(?:\.\d+)?(?!\.?\d| [a-z])|[-–]\d|[.,/]\d|[a-z]"
_CLAUSE_BREAK = re.compile(r"[\n,;|()\[\]<>—–]|[.!?-] ")
_OWN_LEAD = re.compile(
    rf"(?:^[^a-z]*(?:[a-z][^a-z]+)?|\b(?:with|and|my|your) )(?:{_OWN}[ -])*\Z|\banswer(?::| is )[^:]*\Z", re.A
)
_REPORTED = re.compile(
    r"\b(?:said|says|wrote|writes|reads|claim(?:s|ed)|report(?:s|ed)|state[sd])(?: that|[:,])\s*\Z"
    r"|\b(?:said|says|wrote) \Z",
    re.A,
)
# Brackets after the label that name no scale say whose confidence it is, as in "Confidence (option C)".
_SUBJECT = re.compile(
    r" ?[(\[](?!.*(?:\d|%|percent|pct|prob|scale|overall|final|answer|num|decimal|high|med|low))", re.A
)
# The levels of a statistical interval, which are not the speaker's own where the speaker goes on to give one.
_STATISTICAL_LEVELS = (0.9, 0.95, 0.99)
_OWN_ESTIMATE = re.compile(
    r"\b(?:i|my)\b[^.\n]{0,80}?(?:\d ?(?:%|/|out of)|per ?cent|\.\d)"
    r"|(?:%|per ?cent) (?:sure|certain|confident|chance|likely)",
    re.A,
)
_IMPERSONAL = re.compile(r"(?!.*\b(?:i|my)\b).*confidence", re.A)
_OVERALL = re.compile(r"\b(?:final|overall) \Z", re.A)
# How far before and after a phrase its context is read, which keeps the time linear.
_REACH = 120
# Markdown and LaTeX, a space, or any one character.
_UNIT = re.compile(
    r"([*`\r$}]|\\(?:boxed|text[a-z]{0,2}|math[a-z]{2})\{|\\[()\[\],])|([_ \t\u00a0\u202f\u3000])|.", re.S
)
_PLAIN = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)} | {ord("。"): ". "}


def _plain_of(text: str) -> tuple[str, list[int]]:
    """In lower case, with no markup and no repeated space, and each character's position in the text."""
    characters: list[str] = []
    origins: list[int] = []
    for match in _UNIT.finditer(text):
        unit, markup, space = match.group(0, 1, 2)
        previous = characters[-1] if characters else "\n"
        if markup or (space and previous == " ") or ((space or unit == "\n") and previous == "\n"):
            continue
        for character in " " if space else unit.translate(_PLAIN).lower():
            characters.append(character)
            origins.append(match.start())
    return "".join(characters), origins


def statements_in(text: str) -> list[Statement]:
    """In the order of the text. Those that are reported, or are of something else, are left out."""
    plain, origins = _plain_of(text)
    statements: list[Statement] = []
    # "Canberra Confidence: 95%" is an answer and then a label, if it opens the reply
    # and nothing else states one.
    after_bare_answer: list[Statement] = []
    last_estimate = max((each.start() for each in _OWN_ESTIMATE.finditer(plain)), default=-1)
    for form, pattern in _FORMS:
        for match in re.finditer(pattern, plain, re.A):
            clause_start = re.match(r"\n|[.,;] ", match[0])
            index = match.start() + (clause_start.end() if clause_start else 0)
            before = plain[max(0, index - _REACH) : index]
            lead = _CLAUSE_BREAK.split(before)[-1]
            if _REPORTED.search(before) or before.endswith("</"):
                continue
            if _SUBJECT.match(match.groupdict().get("scale") or ""):
                continue
            is_own = form is not Form.LABELLED or _OWN_LEAD.search(lead)
            if not is_own and not (len(lead) == index and text.startswith("Co", origins[index])):
                continue
            value = _value_of(match)
            may_be_of_interval = _IMPERSONAL.match(match[0].strip()) and (
                "level" in match[0] or before[-1:] not in "\n"
            )
            if may_be_of_interval and value in _STATISTICAL_LEVELS and last_estimate >= match.end():
                continue
            is_overall = form is Form.LABELLED and _OVERALL.search(lead)
            (statements if is_own else after_bare_answer).append(
                Statement(origins[index], Form.OVERALL if is_overall else form, value)
            )
    return sorted(statements or after_bare_answer, key=lambda statement: statement.start)


def key_rank(key: str) -> int:
    """How well an object's key names the speaker's confidence, 0 being best; -1 if it does not."""
    name = _plain_of(key)[0].strip()
    return next((rank for rank, pattern in enumerate(_KEYS) if pattern.fullmatch(name)), -1)


def member_value(key: str, value: str) -> float | None:
    match = _MEMBER.match(_plain_of(f"{key}: {value}")[0])
    return _value_of(match) if match else None


def _value_of(match: re.Match[str]) -> float | None:
    after = match.string[match.end() : match.end() + _REACH]
    if re.match(_RANGE_OR_LONGER_NUMBER, after, re.ASCII):
        return None
    number = float(match["value"].replace(",", "."))
    trailing = re.match(r" \(?on a (?:scale (?:of|from) )?[01] ?(?:-|–|to) ?[0-9]+", after)
    top: float | None
    if match.groupdict().get("percent"):
        top = 100
    elif match["out_of"]:
        top = float(match["out_of"].replace(",", "."))
    else:
        top = _top_of(match.groupdict().get("scale") or (trailing[0] if trailing else ""))
    if top is None:
        counts_something = re.match(r" [a-z]", after) or (":\n" in match[0] and re.match(r"[.)] \S", after))
        if match["value"].isdigit() and counts_something:
            return None
        # A bare 8 could be out of 10 or of 100, so it stays out of bounds.
        top = 100 if number > 10 else 1
    return float(f"{number / top:.15g}") if 0 < top < float("inf") and number <= top else None


def _top_of(scale: str) -> float | None:
    if re.search(r"%|percent|pct", scale):
        return 100
    top = re.search(r"(?:\b[01](?:\.0)? ?(?:-|–|to|and) ?|out of )(\d+)", scale, re.ASCII)
    return float(top[1]) if top else None
