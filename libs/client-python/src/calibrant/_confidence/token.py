import math
import re
import unicodedata
from collections.abc import Callable
from statistics import fmean
from typing import Literal

from .._json_text import Answer, text_of
from .claim import claim_in
from .json_spans import Span, value_spans
from .logprobs import Token, aligned_reply
from .responses import read_response, warn_of_shape

Aggregation = Literal["product", "geometric-mean", "mean", "min"]
_Aggregate = Callable[[list[float]], float]

_AGGREGATES: dict[Aggregation, _Aggregate] = {
    "product": lambda logprobs: math.exp(sum(logprobs)),
    "geometric-mean": lambda logprobs: math.exp(fmean(logprobs)),
    "mean": lambda logprobs: fmean(map(math.exp, logprobs)),
    "min": lambda logprobs: math.exp(min(logprobs)),
}

# These change an answer, as in -5, 5% and C#, so they are not punctuation here.
_SIGNS = "-#%&@/\\‰－＃％"
# A mark within a word or a number, with the characters on either side: 3.5, .5 and snake_case.
_INNER_MARK = re.compile(r"[A-Za-z0-9]\S[A-Za-z0-9]|.\.[0-9]", re.S)
# What makes a mention part of something else: -5, 0.5, 1,500, 3/5 and C#.
_NOT_JOINED_BEFORE = r"(?<![A-Za-z0-9])(?<![0-9]\.)"
_NOT_JOINED_BEFORE_DIGIT = r"(?<![-−–.])(?<![0-9][,/:])"
_NOT_JOINED_AFTER = r"(?![A-Za-z0-9#+]|\.[0-9]|(?<=[0-9])[,/:][0-9])"
_ANSWER_LABEL = re.compile(r"""answer(?: is)?[\s:="'*(\[]*\Z""", re.IGNORECASE)
_LABEL_REACH = 24


def token_confidence(
    response: object,
    *,
    answer: Answer | None = None,
    field: str | None = None,
    aggregation: Aggregation = "product",
) -> float | None:
    """The confidence in a provider's response or a framework's result, from its tokens' log-probabilities.

    It counts the tokens that spell `answer`, or those of the JSON `field` (such as `stops.0.city`), or else
    all but punctuation. None if the reply is unfinished, or if they do not spell its content, are not found,
    or lack a figure.
    """
    aggregate = _aggregate_named(aggregation)
    if answer is not None and field is not None:
        raise ValueError("Give answer or field, not both")
    text, tokens = _read_reply(response)
    if answer is not None:
        return _score(_within(tokens, _answer_spans(text, text_of(answer))), aggregate)
    if field is not None:
        spans = [span for path, span in value_spans(text).items() if f"{path}.".startswith(f"{field}.")]
        return _score(_within(tokens, spans), aggregate)
    words = [
        each
        for each in tokens
        if not all(map(_is_punctuation, text[each.start : each.end]))
        or _INNER_MARK.fullmatch(
            (text[each.start - 1] if each.start else " ") + text[each.start : each.end + 1]
        )
    ]
    return _score(words, aggregate)


def field_confidences(response: object, *, aggregation: Aggregation = "product") -> dict[str, float]:
    """The token confidence of each value in structured output, by dotted path, for those that have one."""
    aggregate = _aggregate_named(aggregation)
    text, tokens = _read_reply(response)
    return {
        path: confidence
        for path, span in value_spans(text).items()
        if (confidence := _score(_within(tokens, [span]), aggregate)) is not None
    }


def _read_reply(value: object) -> tuple[str, list[Token]]:
    response = read_response(value)
    if response is None and value is not None:
        warn_of_shape(value)
    text, tokens = aligned_reply(response) if response and not response.is_unfinished else ("", [])
    return ("", []) if claim_in(text).is_unclosed else (text, tokens)


def _is_punctuation(character: str) -> bool:
    is_mark = unicodedata.category(character).startswith("P") and character not in _SIGNS
    return is_mark or character.isspace() or character == "`"


def _aggregate_named(name: Aggregation) -> _Aggregate:
    if name not in _AGGREGATES:
        raise ValueError(f"aggregation must be one of: {', '.join(_AGGREGATES)}")
    return _AGGREGATES[name]


def _within(tokens: list[Token], spans: list[Span]) -> list[Token]:
    return [each for each in tokens if any(each.start < end and each.end > start for start, end in spans)]


def _score(tokens: list[Token], aggregate: _Aggregate) -> float | None:
    logprobs = [each.logprob for each in tokens if each.logprob is not None]
    return aggregate(logprobs) if tokens and len(logprobs) == len(tokens) else None


def _answer_spans(text: str, answer: str) -> list[Span]:
    """The mention given as the answer, the last after "Answer:", or the first: repeats are near certain."""
    if not answer.strip():
        return []
    before = _NOT_JOINED_BEFORE + (_NOT_JOINED_BEFORE_DIGIT if re.match("[0-9]", answer.strip()) else "")
    whole = before + re.escape(answer.strip()) + _NOT_JOINED_AFTER
    start, end = claim_in(text).answer or (0, 0)
    for flags in (0, re.IGNORECASE):
        mentions = [match.span() for match in re.compile(whole, flags).finditer(text)]
        labelled = [span for span in mentions if _ANSWER_LABEL.search(text, span[0] - _LABEL_REACH, span[0])]
        # One of "A or B" is only offered.
        given = [
            (a, b) for a, b in mentions if not (text.endswith(" or ", 0, a) or text.startswith(" or ", b))
        ]
        if mentions:
            claimed = [span for span in mentions if start <= span[0] < end]
            return claimed[:1] or labelled[-1:] or given[:1] or mentions[:1]
    return []
