"""How much wording two answers share, exactly as the TypeScript client's likeness.ts has it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from ._json_text import SPACE, Answer, text_of, utf16

_COMPARED_NEIGHBOURS = 15
_CHARACTERS_OF_EACH = 8000
_CHARACTERS_IN_ALL = 64_000

_IDEOGRAPH = re.compile("[\u3041-\u3096\u3400-\u9fff\U00020000-\U000323af]")
_UNSPACED_LETTER = re.compile("[\u0e01-\u0e4e\u0e81-\u0ecd\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3]")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]")
# `re` has no Unicode categories, so it matches a copy of the text in which a letter stands for each kind.
_TOKEN = re.compile(
    r"(i)|(u)|(k+)|([aw0]+(?:(?:['’]|(?<=0)[.,](?=0))[aw0]+)*)|[<>=+*/%&|^~$]|!(?=[^ !])|(?<!a)-"
)

_STEM_LENGTH = 6
_SHORT_WORD = 3
_SHORT, _WORD, _FACT = 1, 5, 25
_WORD_SIZE, _IDEOGRAPH_SIZE, _LETTER_SIZE = 24, 8, 3
_SMALL_EDIT = 3 * _WORD_SIZE


@dataclass
class _Wording:
    is_cut: bool
    tokens: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    weights: dict[str, int] = field(default_factory=dict)


def _kind_of(character: str) -> str:
    if character.isascii() and character.isalnum():
        return "0" if character.isdigit() else "a"
    for pattern, kind in ((_IDEOGRAPH, "i"), (_UNSPACED_LETTER, "u"), (_KATAKANA, "k")):
        if pattern.match(character):
            return kind
    if character in SPACE:
        return " "
    return "w" if unicodedata.category(character)[0] in "LMN" else character


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} {text[-(length // 2) :]}"


def _wording_of(text: str, length: int) -> _Wording:
    compared = _ends(text, length)
    wording = _Wording(compared != text)
    tokens, sizes, weights = wording.tokens, wording.sizes, wording.weights
    normal = _ends(unicodedata.normalize("NFKC", compared), 2 * length)
    for found in _TOKEN.finditer("".join(map(_kind_of, normal))):
        written = normal[found.start() : found.end()]
        token = written.lower().replace("’", "'")
        size = _IDEOGRAPH_SIZE if found[1] else _LETTER_SIZE if found[2] else _WORD_SIZE
        is_short = len(utf16(written)) <= 2 * _SHORT_WORD
        is_number = "0" in found[0]
        is_name = bool(found[3]) or (written != written.lower() and (bool(tokens) or not is_short))
        stem = utf16(token)[: 2 * _STEM_LENGTH].decode("utf-16-be", "surrogatepass")
        key = re.sub(r",(?=[0-9]{3})", "", token) if is_number else stem
        weight = _FACT if is_number or is_name else _SHORT if is_short else _WORD
        if size < _WORD_SIZE and sizes[-1:] == [size]:
            key, weight = tokens[-1] + token, _WORD
        tokens.append(key if is_number else token)
        sizes.append(size)
        weights[key] = max(weight, weights.get(key, 0))
    return wording


def _is_small_edit(a: _Wording, b: _Wording) -> bool | None:
    """None if they are the same."""
    shorter = min(len(a.tokens), len(b.tokens))
    before = after = 0
    while before < shorter and a.tokens[before] == b.tokens[before]:
        before += 1
    while before + after < shorter and a.tokens[-1 - after] == b.tokens[-1 - after]:
        after += 1
    edits = [sum(each.sizes[before : len(each.sizes) - after]) for each in (a, b)]
    if max(edits) == 0:
        return None
    is_phrase = before == 0 or (after == 0 and min(edits) == 0)
    return max(edits) <= (_WORD_SIZE if is_phrase else _SMALL_EDIT)


def _likeness(a: _Wording, b: _Wording) -> int:
    if not a.weights or not b.weights:
        return 0
    is_edit = _is_small_edit(a, b)
    if is_edit is None:
        return 0 if a.is_cut or b.is_cut else 100
    pairs = ((a, b), (b, a))
    apart = [[weight for key, weight in x.weights.items() if key not in y.weights] for x, y in pairs]
    if is_edit or (all(_FACT in own for own in apart) and sum(own.count(_WORD) for own in apart) <= 2):
        return 0
    totals = [sum(each.weights.values()) for each in (a, b)]
    return max(100 * (total - sum(own)) // total for total, own in zip(totals, apart, strict=True))


def likeness_rows(answers: Sequence[Answer]) -> list[list[int]]:
    """For each answer, its likeness from 0 to 100 to the one before it, the one before that, and so on."""
    length = min(_CHARACTERS_OF_EACH, _CHARACTERS_IN_ALL // max(1, len(answers)))
    wordings = [_wording_of(text_of(answer), length) for answer in answers]
    return [
        [_likeness(own, earlier) for earlier in wordings[max(0, place - _COMPARED_NEIGHBOURS) : place][::-1]]
        for place, own in enumerate(wordings)
    ]
