"""What a reply finally claims: an answer, and the confidence that belongs to that answer and no other."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from .asides import blank_blocks, fence_spans, quotation_spans, rival_spans
from .json_spans import Span
from .objects import best, object_claims
from .reasoning import blank_reasoning, blanked
from .statements import Form, statements_in

_LABELLED_ANSWER = re.compile(
    r"(?:^[ \t#>*-]{0,40}|[.!,] \**)(?:final |my |correct |revised )?answer\**\s?[:：]\**\s*(\S[^\r\n]*)"
    r"|<answer>([^<]+)</answer>",
    re.I | re.M,
)
_ANSWER_IN_PROSE = re.compile(
    r"(?:^|[.,] )(?:the|my) (?:correct |final )?(?:answer|option|choice) is:?\s*(\S[^\r\n]*)", re.I | re.M
)
_BEFORE_CONFIDENCE = re.compile(r"(?:[\s,;|(–—]| -){1,5}\**\Z")
# A line that starts with a label of its own, such as "Reasoning:", or is indented.
_NESTED_LINE = re.compile(
    r"[ \t]{2}|\t|[ #*-]*(?![a-z ]*(?:answer|guess|confidence))[a-z][a-z\d ]{0,30}\**:", re.I | re.A
)
_REVISION = re.compile(
    r"\b(?:final (?:answer|confidence|guess|response)|actually|wait|on reflection|second thoughts?"
    r"|reconsider|revis(?:e|ing)|correction|updated|re-?check|double-check|mistake)",
    re.I | re.A,
)
_NOT_A_SENTENCE = re.compile(r"```\w*|<\w+>|(?:final )?answer\**(?::[^.]*|\W*)\Z", re.I | re.A)
_UNCLOSED_TAG = re.compile(r"<(?:answer|confidence)>[^<]*\Z", re.I)
_LINE_REACH = 2000


class Claim(NamedTuple):
    # Where the answer lies in the reply, if it is labelled as one.
    answer: Span | None
    confidence: float | None
    # It ends within an object or a tag that holds its answer or its confidence.
    is_unclosed: bool


class _Level(IntEnum):
    """How deep in the reply's structure something stands, outermost first."""

    TOP = 0
    # In an indented line or fenced code, or in the midst of another field or a sentence.
    NESTED = 1


@dataclass
class _Mention:
    start: int
    end: int
    level: _Level


@dataclass
class _Placed:
    start: int
    form: Form
    value: float | None
    level: _Level
    # The answer that it is about, if the reply labels any.
    owner: _Mention | None = None


def _start_of(item: _Placed | _Mention) -> int:
    return item.start


def _line_before(text: str, index: int) -> str:
    return text[max(0, index - _LINE_REACH) : index].rpartition("\n")[2]


def _answer_spans(prose: str, pattern: re.Pattern[str], statements: list[_Placed]) -> list[Span]:
    """An answer ends with its line, or where a confidence starts."""
    spans = []
    for match in pattern.finditer(prose):
        start, end = match.span(match.lastindex or 0)
        following = bisect_left(statements, start, key=_start_of)
        if following < len(statements) and (cut := statements[following].start) < end:
            end = start + len(_BEFORE_CONFIDENCE.sub("", prose[start:cut]))
        spans.append((start, end))
    return spans


def _assign_owners(statements: list[_Placed], mentions: list[_Mention]) -> None:
    """A confidence is about the answer before it, or the one after it where confidences come first."""
    items: list[_Placed | _Mention] = [*mentions, *statements]
    items.sort(key=_start_of)
    if items and isinstance(items[0], _Placed) and isinstance(items[-1], _Mention):
        items.reverse()
    latest = latest_at_top = None
    for item in items:
        if isinstance(item, _Placed):
            item.owner = item.owner or (latest_at_top if item.level is _Level.TOP else latest)
        else:
            latest, latest_at_top = item, item if item.level is _Level.TOP else latest_at_top


def _is_restated(text: str, *mentions: _Mention) -> bool:
    """An answer such as B is restated by "(b) Rome"."""
    words = (
        re.sub(r"""[\s*"'`()\[\].,:;]+""", " ", text[each.start : each.end].lower()) for each in mentions
    )
    first, second = (f" {each.strip()} " for each in words)
    return first.startswith(second) or second.startswith(first)


def _confidence_in(text: str, statements: list[_Placed], answer: _Mention | None) -> float | None:
    """The outermost and plainest statement about the answer. Of several, only a declared revision counts."""

    def is_own(each: _Placed) -> bool:
        return not each.owner or not answer or _is_restated(text, each.owner, answer)

    def revises(earlier: _Placed, later: _Placed) -> bool:
        return bool(_REVISION.search(text[earlier.start : later.start]))

    own = list(filter(is_own, statements))
    peers = best(best(own, lambda each: each.level), lambda each: each.form)
    if not peers:
        return None
    chosen = peers[-1]
    differing = [each for each in peers if each.value != chosen.value]
    rivals = [each for each in statements if not is_own(each) and each.level <= chosen.level]
    contested = any(not revises(other, chosen) for other in differing[-1:] + rivals[-1:])
    later = [each for each in own if each.level == chosen.level and each.value != chosen.value]
    is_superseded = later and (
        (later[-1].form is Form.PROSE and later[-1].start > chosen.start)
        or revises(chosen, later[-1])
        or (later[-1].owner and not chosen.owner)
    )
    return None if contested or is_superseded else chosen.value


def claim_in(reply: str) -> Claim:
    text = blank_blocks(blank_reasoning(reply))
    objects = object_claims(text)
    outside = blanked(text, [each.span for each in objects])
    prose = blanked(outside, quotation_spans(outside) + rival_spans(outside))
    unfenced = blanked(prose, fence_spans(prose))

    def level_at(index: int) -> _Level:
        is_nested = unfenced[index] != prose[index] or _NESTED_LINE.match(_line_before(prose, index))
        return _Level.NESTED if is_nested else _Level.TOP

    statements = [_Placed(*each, level_at(each.start)) for each in statements_in(prose)]
    mentions, in_prose = (
        [
            _Mention(start, end, level_at(start))
            for start, end in _answer_spans(prose, pattern, statements)
            # Where an object followed the label, the next line is not the answer.
            if not text[max(0, start - 20) : start].rstrip().endswith("}")
        ]
        for pattern in (_LABELLED_ANSWER, _ANSWER_IN_PROSE)
    )
    has_answer = bool(mentions)
    for (start, _), value, states_confidence, confidence, _is_closed in objects:
        lead = _NOT_A_SENTENCE.sub("", _line_before(outside, start))
        level = _Level.NESTED if re.search("[A-Za-z]", lead) else _Level.TOP
        # In a sentence beside a labelled answer, an object is something quoted.
        if level is _Level.NESTED and has_answer:
            continue
        owner = _Mention(*value, level) if value else None
        if owner:
            mentions.append(owner)
        if states_confidence:
            statements.append(_Placed(start, Form.LABELLED, confidence, level, owner))
    statements.sort(key=_start_of)
    mentions.sort(key=_start_of)
    _assign_owners(statements, mentions)

    if mentions:
        # Within another field, and before any answer, a confidence is part of the reasoning.
        first = mentions[0]
        statements = [each for each in statements if each.level <= first.level or each.start >= first.start]
    answers = best(mentions, lambda each: each.level) or in_prose
    answer = answers[-1] if answers else None
    is_unclosed = not all(each.is_closed for each in objects) or bool(_UNCLOSED_TAG.search(text))
    confidence = None if is_unclosed else _confidence_in(text, statements, answer)
    return Claim((answer.start, answer.end) if answer else None, confidence, is_unclosed)
