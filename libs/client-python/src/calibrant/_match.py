"""When two answers are equal, exactly as the service and the TypeScript client have it."""

import hashlib
import hmac
import re
import unicodedata
from typing import Literal, get_args

from ._json_text import SPACE, Answer, text_of
from ._match_value import canonical_value

MatchRule = Literal["normalized", "exact", "value", "text"]

_DIGEST_LENGTH = 32


def check_rule(rule: MatchRule) -> None:
    if rule not in get_args(MatchRule):
        raise ValueError("match must be normalized or exact or value or text")


def comparable(answer: Answer | None, rule: MatchRule) -> str | None:
    """None agrees with nobody."""
    check_rule(rule)
    if answer is None:
        return None
    text = re.sub(r"\r\n?", "\n", text_of(answer))
    if rule == "exact":
        return text.strip("\n") or None
    normalized = unicodedata.normalize("NFC", text).strip(SPACE).lower()
    if not normalized:
        return None
    return canonical_value(normalized) if rule == "value" else normalized


def digest_of(answer: Answer | None, *, key: str, match: MatchRule, pool: str, task_id: str) -> str | None:
    """An agent and its grader may run different releases, so this can never change."""
    text = comparable(answer, match)
    if text is None:
        return None
    mac = hmac.new(_utf8(key), _utf8(f"{pool}\n{task_id}\n{text}"), hashlib.sha256)
    return mac.hexdigest()[:_DIGEST_LENGTH]


def _utf8(text: str) -> bytes:
    """A lone surrogate becomes U+FFFD, as in Node."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").encode()
