"""The service's rules, applied at the call, so that a mistake raises where it was made, outage or not."""

import re
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from ._json_text import Answer, text_of
from ._match import comparable
from ._outbox import log
from ._types import Candidate

_NAME_LENGTH = 200
_ANSWER_LENGTH = 100_000
_NESTING = 32
_CANDIDATES = 256
_CORRECT_ANSWERS = 256
_SIGNALS = 8
_SIGNAL_NAME_LENGTH = 64
_LARGEST_INT32 = 2**31 - 1
_UNFIT_FOR_NAMES = re.compile(r"\A\.{0,2}\Z|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _plain(value: object) -> object:
    """Graders often hold NumPy's scalars, which are not Python's bool or float."""
    return value.item() if getattr(value, "ndim", None) == 0 and hasattr(value, "item") else value


def _length(text: str) -> int:
    """In UTF-16 units, as the service counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def name(field: str, value: object, longest: int = _NAME_LENGTH) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{field} must be a string")
    if _length(value) > longest or _UNFIT_FOR_NAMES.search(value):
        raise ValueError(f'{field} must be 1 to {longest} characters, no control ones, and not "." or ".."')
    return value


def optional_name(field: str, value: object) -> str | None:
    return None if value is None else name(field, value)


def _number(field: str, value: object) -> float:
    value = _plain(value)
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{field} must be a number")
    return value


def ratio(field: str, value: object) -> float:
    number = _number(field, value)
    if not 0 <= number <= 1:
        raise ValueError(f"{field} must be on a scale of 0 to 1")
    return number


def seconds(field: str, value: object) -> float:
    number = _number(field, value)
    if not 0 < number <= threading.TIMEOUT_MAX:
        raise ValueError(f"{field} must be a finite number of seconds above 0")
    return number


def whole_number(field: str, value: object, least: int) -> int:
    number = _number(field, value)
    if not least <= number <= _LARGEST_INT32 or number != int(number):
        raise ValueError(f"{field} must be a whole number from {least} to {_LARGEST_INT32}")
    return int(number)


def boolean(field: str, value: object) -> bool:
    value = _plain(value)
    if not isinstance(value, bool):
        raise TypeError(f"{field} must be True or False")
    return value


def answer(field: str, value: object, depth: int = 1) -> Answer | None:
    """A copy, which later changes to the caller's dict or list cannot reach."""
    value = _plain(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping | list | tuple):
        if depth > _NESTING:
            raise ValueError(f"{field} must be nested at most {_NESTING} deep")
        if not isinstance(value, Mapping):
            return [answer(field, item, depth + 1) for item in value]
        if not all(isinstance(key, str) for key in value):
            raise TypeError(f"{field} must have only strings as keys")
        return {key: answer(field, item, depth + 1) for key, item in value.items()}
    if not isinstance(value, int | float):
        raise TypeError(f"{field} must be a string, a number or a boolean, or dicts and lists of these")
    if not abs(value) < 2**53:
        raise ValueError(f"{field} must be finite and below 2**53, or else a string")
    return value


def correct_answer(field: str, value: object) -> Answer | None:
    checked = answer(field, value)
    if comparable(checked, "normalized") is None:
        raise ValueError(f"{field} must not be empty")
    return checked


def correct_answers(values: object) -> list[Answer | None]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError("correct_answers must be a list of answers")
    checked = [correct_answer("correct_answers", value) for value in values]
    if not 1 <= len(checked) <= _CORRECT_ANSWERS:
        raise ValueError(f"correct_answers must hold 1 to {_CORRECT_ANSWERS}")
    return checked


def answer_length(value: Answer | None) -> None:
    if value is not None and _length(text_of(value)) > _ANSWER_LENGTH:
        raise ValueError(f"An answer must be at most {_ANSWER_LENGTH} characters, unless digest_key is set")


def _finite(field: str, value: object) -> float:
    number = _number(field, value)
    if not abs(number) <= sys.float_info.max:
        raise ValueError(f"{field} must be finite, or None if there is none")
    return number


def _cost(value: object) -> float:
    number = _finite("cost", value)
    if number < 0:
        raise ValueError("cost must be 0 or more")
    return number


def _signals(value: object) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise TypeError("signals must be a dict of names and numbers")
    for key in value:
        name("A name in signals", key, _SIGNAL_NAME_LENGTH)
    present = {key: _finite(f"signals[{key!r}]", each) for key, each in value.items() if each is not None}
    if len(present) > _SIGNALS:
        raise ValueError(f"signals must hold at most {_SIGNALS} numbers")
    return present


def _field_confidences(value: object) -> dict[str, float]:
    if not isinstance(value, Mapping) or not all(isinstance(path, str) for path in value):
        raise TypeError("field_confidences must be a dict of paths and numbers")
    return {path: ratio("field_confidences", each) for path, each in value.items() if each is not None}


def paths(field: str, values: object) -> list[str]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [None]
    if not all(isinstance(each, str) for each in listed):
        raise TypeError(f"{field} must be a list of paths")
    return [str(each) for each in listed]


# These only describe an answer.
_EXTRAS: dict[str, Callable[[object], Any]] = {
    "cost": _cost,
    "signals": _signals,
    "field_confidences": _field_confidences,
}


def candidates(values: Iterable[object]) -> list[Candidate]:
    checked = [candidate(value) for value in values]
    if not 1 <= len(checked) <= _CANDIDATES:
        raise ValueError(f"candidates must hold 1 to {_CANDIDATES}")
    if len({each["model"] for each in checked}) < len(checked):
        raise ValueError("A model is named twice")
    return checked


def candidate(value: object) -> Candidate:
    if not isinstance(value, Mapping):
        raise TypeError("A candidate must be a dict")
    for field in value:
        if field not in ("model", "confidence", "answer", *_EXTRAS):
            raise TypeError(f"{field} is not a known field of a candidate")
    checked: Candidate = {
        "model": name("model", value.get("model")),
        "answer": answer("answer", value.get("answer")),
    }
    if value.get("confidence") is not None:
        checked["confidence"] = ratio("confidence", value["confidence"])
    if value.get("signals") is not None:
        checked["signals"] = _signals(value["signals"])
    if value.get("cost") is not None:
        checked["cost"] = _cost(value["cost"])
    if value.get("field_confidences") is not None:
        checked["field_confidences"] = _field_confidences(value["field_confidences"])
    return checked


def models(value: object) -> dict[str, Callable[[], Any]]:
    if not isinstance(value, Mapping) or not all(map(callable, value.values())):
        raise TypeError("models must be a dict of names and functions")
    if not 1 <= len(value) <= _CANDIDATES:
        raise ValueError(f"models must hold 1 to {_CANDIDATES}")
    return {name("A name in models", model): call for model, call in value.items()}


def model_reply(model: str, value: object) -> Candidate:
    if not isinstance(value, Mapping):
        raise TypeError(f"A model's reply must be a dict, not {type(value).__name__}")
    if "model" in value:
        raise TypeError("model is not a known field of a model's reply")
    reply = {field: each for field, each in value.items() if field != "raw"}
    faults = []
    # The answer has been paid for, so a bad extra is left out and the answer is kept.
    for field in _EXTRAS:
        given = reply.get(field)
        if given is not None and (fault := _fault_of(field, given)):
            faults.append(fault)
            items = given.items() if isinstance(given, Mapping) else []
            usable = {key: each for key, each in items if not _fault_of(field, {key: each})}
            reply[field] = None if _fault_of(field, usable) else usable
    if faults:
        log.warning("calibrant: a part of the reply of %r is left out: %s.", model, "; ".join(faults))
    return candidate({"model": model} | reply)


def _fault_of(extra: str, value: object) -> str | None:
    try:
        _EXTRAS[extra](value)
    except (TypeError, ValueError) as error:
        return str(error)
    return None
