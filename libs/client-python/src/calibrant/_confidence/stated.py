import json

from .claim import claim_in
from .plain_data import plain_data
from .responses import ModelResponse, field_names, read_response, warn_of_shape
from .statements import key_rank


def stated_confidence(text: object) -> float | None:
    """The confidence that a reply states for its own answer, from 0 to 1.

    It takes the text, a provider's response or a framework's result. None if there is none, if it is a range
    or on an unclear scale, if several contend, or if the reply is unfinished.
    """
    if text is None:
        return None
    if isinstance(text, str):
        return claim_in(text).confidence
    if isinstance(text, int | float | bytes):
        raise TypeError("stated_confidence takes the reply's text, or the whole response")
    is_structured_output = any(key_rank(name) >= 0 for name in field_names(text))
    response = ModelResponse("", [], parsed=text) if is_structured_output else read_response(text)
    if response is None:
        warn_of_shape(text)
        return None
    if response.is_unfinished:
        return None
    if isinstance(parsed := plain_data(response.parsed), dict | list):
        return claim_in(json.dumps(parsed, ensure_ascii=False)).confidence
    return claim_in(response.text or "").confidence
