"""Places a response's tokens in its content. They often cover the reasoning too, with or without markers."""

import codecs
import re
from typing import Any, NamedTuple

from .._json_text import SPACE
from .reasoning import blank_reasoning
from .responses import ModelResponse, as_list, at, first

_UNAVAILABLE = -9999
# Servers that compute in low precision report a certain token slightly above zero.
_ROUNDING = 1e-3
# The most tokens that a stop string is taken to have.
_STOP_TOKENS = 6
_END_MARKER = re.compile(r"</s>|[<\[](?:eo[st]|end_?of)\w*[>\]]|<\w+\|>", re.I | re.A)
_MARKER_OR_NO_WORD = re.compile(r"\s*[<\[◁]\S*[>\[\]▷]\s*|[\W_]*")
_ESCAPED_BYTES = re.compile(r"(?:bytes:)?( ?(?:\\x[0-9a-f]{2})+)")
# Servers trim the content, and some spell a space or a line end as their tokenizer does.
_TOKEN_SPACE = re.compile(r"[ \t\r\n▁ĠĊ]")


class Token(NamedTuple):
    """A chosen token, placed in the reply's text."""

    start: int
    end: int
    logprob: float | None


class _Piece(NamedTuple):
    """The fewest tokens that spell whole characters."""

    text: str
    logprobs: list[float | None]


def _squeezed(text: str) -> str:
    return _TOKEN_SPACE.sub("", text)


def _logprob_of(entry: object) -> float | None:
    logprob = first(entry, "logprob", "logProbability", "log_probability")
    is_number = isinstance(logprob, int | float) and not isinstance(logprob, bool)
    return min(logprob, 0) if is_number and _UNAVAILABLE < logprob < _ROUNDING else None


def _bytes_of(entry: object, spelling: str) -> bytes:
    listed = as_list(at(entry, "bytes"))
    # Some servers list code points there.
    given = bytes(listed) if all(isinstance(byte, int) and 0 <= byte < 256 for byte in listed) else b""
    escaped = _ESCAPED_BYTES.fullmatch(spelling)
    return given if given or not escaped else bytes.fromhex(escaped[1].replace(" ", "20").replace("\\x", ""))


def _pieces_of(entries: list[Any]) -> list[_Piece]:
    """Bytes are preferred to the spelling, since a token may hold part of a character."""
    pieces: list[_Piece] = []
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    unspelt: list[float | None] = []
    for entry in entries:
        spelling = first(entry, "token", "decoded_token")
        if not isinstance(spelling, str):
            return []
        octets = _bytes_of(entry, spelling)
        text = decoder.decode(octets) if octets else spelling
        if pieces and octets and 0x80 <= octets[0] < 0xC0:
            pieces[-1] = _Piece(pieces[-1].text + text, [*pieces[-1].logprobs, _logprob_of(entry)])
        elif not text and not octets:
            unspelt.append(_logprob_of(entry))
        else:
            # vLLM spells a split character on its last token. Before ASCII, an empty token is a marker.
            is_split = not text.removeprefix(" ")[:1].isascii()
            pieces.append(_Piece(text, [*(unspelt if is_split else []), _logprob_of(entry)]))
            unspelt = []
    return pieces


def _spelling(content: str, pieces: list[_Piece], reasoning: str) -> list[_Piece]:
    """The pieces that spell the content. Reasoning comes first, so they are the last but for end markers."""
    texts = [_squeezed(piece.text) for piece in pieces]
    whole = "".join(texts)
    reasoning_at = whole.find(reasoning) if reasoning else -1
    last, end = len(pieces), len(whole)
    while last > 0 and not whole.endswith(content, 0, end):
        last -= 1
        if not _MARKER_OR_NO_WORD.fullmatch(pieces[last].text):
            return []
        end -= len(texts[last])
    head, start = last, end
    while head > 0 and start > end - len(content):
        head -= 1
        start -= len(texts[head])
    if start != end - len(content):
        return []
    if start > 0:
        # The tokens may be the reasoning's alone, and its last word may happen to be the reply.
        before = pieces[head - 1].text[-1:]
        runs_on = pieces[head].text.startswith(" ") and (before.isalnum() or before in (",", ":"))
        if runs_on if reasoning_at < 0 else start < reasoning_at + len(reasoning):
            return []
    return pieces[head:last]


def _before_stop(content: str, pieces: list[_Piece]) -> list[_Piece]:
    """Some servers cut a stop string from the content, and leave it in the tokens."""
    spelt, count = "", 0
    while count < len(pieces) and len(spelt) < len(content):
        spelt += _squeezed(pieces[count].text)
        count += 1
    is_whole = spelt.startswith(content) and not spelt[len(content) :][:1].isalnum()
    return pieces[:count] if is_whole and len(pieces) - count <= _STOP_TOKENS else []


def aligned_reply(response: ModelResponse) -> tuple[str, list[Token]]:
    """The content with any reasoning blanked, and its tokens: none if they do not spell it.

    A response that leaves its content out is taken at its tokens' word.
    """
    pieces = _pieces_of(response.tokens)
    content = "".join(piece.text for piece in pieces) if response.text is None else response.text
    text = blank_reasoning(content)
    reply_start = len(text) - len(text.lstrip(SPACE))
    positions = [index for index in range(reply_start, len(content)) if _squeezed(content[index])]
    if not positions:
        return text, []
    thought = _squeezed(response.reasoning) if isinstance(response.reasoning, str) else ""
    tokens = []
    done = 0
    wanted = _squeezed(content[positions[0] :])
    for piece in _spelling(wanted, pieces, thought) or ([] if thought else _before_stop(wanted, pieces)):
        if length := min(len(_squeezed(piece.text)), len(positions) - done):
            start, end = positions[done], positions[done + length - 1] + 1
        else:
            start = positions[done - 1] + 1
            end = positions[done] if done < len(positions) else start
        done += length
        if not _END_MARKER.fullmatch(piece.text):
            tokens += [Token(start, end, logprob) for logprob in piece.logprobs]
    return text, tokens
