"""The rule `value`, step for step as in the TypeScript client's match-value.ts, which gives the reasons."""

import json
import re
import unicodedata

from ._json_text import SPACE, sorted_json, utf16

_MAX_WRAPPINGS = 12
_MAX_JSON_DEPTH = 64

_HALF_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_NUMBER = re.compile(
    r"([+\u2212-]?)([1-9]\d{0,2}(?:,\d{3}){1,100}|[1-9]\d*|0?)(?:\.(\d*))?(?:e([+\u2212-]?\d{1,4}))?",
    re.ASCII,
)
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s,:\[\]{}"]+')
_OPTION_LABEL = re.compile(r"\[([a-z])\]|([a-z])\)")
_MARKS = '*_`"\u201c\u201d().\u3002 '
_CLOSING_MARKS = {"*": "*", "_": "_", "`": "`", '"': '"', "\u201c": "\u201d", "(": ")"}


def canonical_value(normalized: str) -> str:
    outer = _unwrapped(normalized)
    if document := _canonical_json(outer):
        return document
    narrow = outer.translate(_HALF_WIDTH)
    core = outer if narrow == outer else _unwrapped(narrow)
    return _canonical_number(core) or core


def _canonical_number(text: str) -> str | None:
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    sign, grouped, fraction, exponent = match.groups("")
    written = grouped.replace(",", "") + fraction
    if not written:
        return None
    significant = written.lstrip("0")
    if not significant:
        return "0"
    point = len(significant) - len(fraction) + int(exponent.replace("\u2212", "-") or 0)
    return ("" if sign in ("", "+") else "-") + _with_point(significant.rstrip("0"), point)


def _with_point(digits: str, point: int) -> str:
    if not -5 <= point <= 21:
        return f"{digits}e{point - len(digits)}"
    if point <= 0:
        return f"0.{'0' * -point}{digits}"
    if point >= len(digits):
        return digits.ljust(point, "0")
    return f"{digits[:point]}.{digits[point:]}"


def _is_json_document(text: str) -> bool:
    if not text.startswith(("[", "{")):
        return False
    try:
        # Python refuses to convert very long integers, and their values are not needed here.
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _canonical_scalar(token: str) -> str:
    if not token.startswith('"'):
        return _canonical_number(token) or token
    return sorted_json(unicodedata.normalize("NFC", json.loads(token)).lower())


def _canonical_object(keys_and_values: list[str]) -> str:
    members = map(":".join, zip(keys_and_values[::2], keys_and_values[1::2], strict=True))
    return "{" + ",".join(sorted(members, key=utf16)) + "}"


def _canonical_json(text: str) -> str | None:
    if not _is_json_document(text):
        return None
    levels: list[list[str]] = [[]]
    for token in _JSON_TOKEN.findall(text):
        if token in ("[", "{"):
            if len(levels) > _MAX_JSON_DEPTH:
                return None
            levels.append([])
        elif token in ("]", "}"):
            items = levels.pop()
            levels[-1].append(f"[{','.join(items)}]" if token == "]" else _canonical_object(items))
        else:
            levels[-1].append(_canonical_scalar(token))
    return levels[0][0]


def _inside(text: str) -> str | None:
    if text.endswith((".", "\u3002")) and not text.endswith(".."):
        return text[:-1]
    if text.startswith("```json") and text.endswith("```"):
        return text[len("```json") : -len("```")]
    if label := _OPTION_LABEL.fullmatch(text):
        return label[1] or label[2]
    if _CLOSING_MARKS.get(text[0]) != text[-1]:
        return None
    inner = text[1:-1]
    return None if text.startswith("(") and re.search("[(),0-9\uff10-\uff19]", inner) else inner


def _unwrapped(text: str) -> str:
    for _ in range(_MAX_WRAPPINGS):
        inner = (_inside(text) or "").strip(SPACE)
        if not inner.strip(_MARKS):
            break
        text = inner
    return text
