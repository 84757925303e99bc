"""The answer and the confidence in a reply's objects, which need not be strict JSON."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from .asides import RIVAL_NAME
from .json_spans import Span
from .statements import key_rank, member_value

_Item = TypeVar("_Item")

_OPENING = re.compile(r"""\{\s*(?:"[^"\n]{1,80}"|'[^'\n]{1,80}'|\w{1,80})\s*:""", re.A)
_LEXEME = re.compile(r"""\s*("(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\\n]|\\.)*'|[{}\[\]:,]|[^\s{}\[\]:,]+)""")
_IN_LIST = "[]"
_MAX_DEPTH = 32
_ANSWER_KEY = re.compile(r"(?:final[ _]?)?answer", re.I)
# These describe the answer beside them. Any other nested object is about something else.
_ABOUT_THE_ANSWER = re.compile(r"answer|meta|assessment|confidence", re.I)
_RIVAL_KEY = re.compile(RIVAL_NAME, re.I)


class ObjectClaim(NamedTuple):
    span: Span
    # Where the answer's value lies, with its quotes.
    answer: Span | None
    # Whether it has a confidence field at all, usable or not.
    states_confidence: bool
    confidence: float | None
    is_closed: bool


@dataclass(eq=False)
class _Holder:
    """An object or array, with the keys that lead to it and the member that is being read."""

    path: list[str]
    is_array: bool
    key: str | None = None
    member: "_Member | None" = None


@dataclass(eq=False)
class _Member:
    key: str
    value: Span
    holder: _Holder


def _unquoted(lexeme: str) -> str:
    return re.sub(r"""^["']|["']\Z""", "", lexeme)


def _members_from(text: str, end: int) -> tuple[list[_Member], int, bool]:
    members = []
    holders: list[_Holder] = []
    while match := _LEXEME.match(text, end):
        lexeme, end = match[1], match.end()
        if lexeme in ("}", "]"):
            holders.pop()
        holder = holders[-1] if holders else None
        if holder and not holder.is_array:
            if lexeme == ",":
                holder.key = holder.member = None
            elif lexeme[0] in "\"'" and text.startswith(":", end):
                holder.key, holder.member = _unquoted(lexeme), None
            elif holder.member:
                holder.member.value = (holder.member.value[0], end)
            elif holder.key is None:
                holder.key = _unquoted(lexeme)
            elif lexeme != ":":
                holder.member = _Member(holder.key, match.span(1), holder)
                members.append(holder.member)
        if lexeme in ("{", "["):
            holders.append(_Holder([*holder.path, holder.key or _IN_LIST] if holder else [], lexeme == "["))
        if not 0 < len(holders) < _MAX_DEPTH:
            break
    return members, end, not holders


def best(items: Sequence[_Item], rank: Callable[[_Item], int]) -> list[_Item]:
    """Those with the lowest rank."""
    lowest = min(map(rank, items), default=0)
    return [item for item in items if rank(item) == lowest]


def _depth_of(member: _Member) -> int:
    return len(member.holder.path)


def _is_about(member: _Member, answer: _Member) -> bool:
    return all(
        [step] == answer.holder.path[index : index + 1] or _ABOUT_THE_ANSWER.search(step)
        for index, step in enumerate(member.holder.path)
    )


def _claim_of(text: str, every: list[_Member], span: Span, is_closed: bool) -> ObjectClaim:
    # A list holds the verdict only if the object has nothing else.
    is_wrapper = sum(_depth_of(each) == 0 for each in every) == 1

    def is_aside(key: str) -> bool:
        return bool(_RIVAL_KEY.search(key)) or (key == _IN_LIST and not is_wrapper)

    members = [each for each in every if not any(map(is_aside, each.holder.path))]
    answers = best([each for each in members if _ANSWER_KEY.fullmatch(each.key)], _depth_of)
    finals = [each for each in answers if each.key.lower().startswith("final")]
    answer = (finals or answers)[-1] if answers else None
    # Answers side by side are a list of guesses.
    is_ambiguous = len({each.holder for each in answers}) > 1
    own = [each for each in members if key_rank(each.key) >= 0 and (not answer or _is_about(each, answer))]
    fields = best(best(own, _depth_of), lambda each: key_rank(each.key))
    values = {member_value(each.key, text[slice(*each.value)]) for each in fields}
    return ObjectClaim(
        span,
        answer.value if answer and not is_ambiguous else None,
        bool(fields),
        values.pop() if len(values) == 1 and not is_ambiguous else None,
        is_closed,
    )


def object_claims(text: str) -> list[ObjectClaim]:
    """One for each outermost object that has an answer or a confidence at any depth."""
    claims = []
    end = 0
    while opening := _OPENING.search(text, end):
        members, end, is_closed = _members_from(text, opening.start())
        if any(_ANSWER_KEY.fullmatch(each.key) or key_rank(each.key) >= 0 for each in members):
            claims.append(_claim_of(text, members, (opening.start(), end), is_closed))
    return claims
