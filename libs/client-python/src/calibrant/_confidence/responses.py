"""Providers' responses and frameworks' results, recognised by their fields so that none is a dependency."""

import logging
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

log = logging.getLogger("calibrant")

# Stands for the finish reason of one chunk of a stream.
_CHUNK = "incomplete"
_UNFINISHED = re.compile(
    r"length|max_\w*tokens|window|filter|safety|recitation|refusal|abort|cancel|error|fail|pause"
    r"|incomplete|in_progress",
    re.I,
)
_LANGCHAIN_REASONS = ("finish_reason", "finishReason", "done_reason", "stop_reason", "stopReason", "status")
_MAX_WARNINGS = 100
_warned: set[str] = set()


class ModelResponse(NamedTuple):
    # Empty if the reply has no content, as in a tool call; None if the response leaves it out.
    text: str | None
    # Each in its provider's form. They may cover more than the content.
    tokens: list[Any]
    # Reasoning that came apart from the content.
    reasoning: object = None
    finish_reason: object = None
    # Structured output that a framework has parsed.
    parsed: object = None

    @property
    def is_unfinished(self) -> bool:
        """What was cut off may have changed the answer, the number or the model's mind."""
        return bool(_UNFINISHED.search(str(self.finish_reason)))


def at(value: Any, *path: str | int) -> Any:
    """Reads parsed JSON and the SDKs' objects alike."""
    for key in path:
        if isinstance(value, Mapping):
            value = value.get(key, value.get(str(key)))
        elif isinstance(key, str):
            try:
                value = getattr(value, key, None)
            except ValueError:
                # pydantic-ai's and Gemini's properties raise this for what a result lacks.
                return None
        else:
            value = value[key] if isinstance(value, list | tuple) and key < len(value) else None
    return value


def first(value: Any, *names: str) -> Any:
    return next((found for name in names if (found := at(value, name)) is not None), None)


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def field_names(value: object) -> list[str]:
    return list(map(str, value if isinstance(value, Mapping) else getattr(value, "__dict__", ())))


def _has(value: object, key: str) -> bool:
    return (
        key in value
        if isinstance(value, Mapping)
        else key in field_names(value) or at(value, key) is not None
    )


def _flat(value: Any) -> list[Any]:
    return [item for each in as_list(value) for item in (each if isinstance(each, list) else [each])]


def _first_filled(*lists: Any) -> list[Any]:
    return next(filter(None, map(as_list, lists)), [])


def _is_text(part: object) -> bool:
    return first(part, "part_kind", "type") in (None, "text", "output_text") and not at(part, "thought")


def _text_in(content: object) -> str:
    """Content is a string, or parts of which only some are the reply."""
    if isinstance(content, str):
        return content
    parts = filter(_is_text, as_list(content))
    texts = (part if isinstance(part, str) else first(part, "text", "content") for part in parts)
    return "".join(text for text in texts if isinstance(text, str))


def _text_if_given(content: object) -> str | None:
    return None if content is None else _text_in(content)


def _reasoning_in(message: object) -> object:
    return first(message, "reasoning_content", "reasoning", "thinking")


def _tokens_in(logprobs: object) -> list[Any]:
    """From a list, or its wrapping in chat completions, Gemini or legacy completions."""
    return _first_filled(
        _flat(logprobs),
        first(logprobs, "content", "chosenCandidates", "chosen_candidates"),
        [
            {"token": token, "logprob": at(logprobs, "token_logprobs", index)}
            for index, token in enumerate(as_list(at(logprobs, "tokens")))
        ],
    )


def _tokens_of_parts(parts: object, *path: str) -> list[Any]:
    return [token for part in as_list(parts) if _is_text(part) for token in _tokens_in(at(part, *path))]


def _from_choice(choice: object) -> ModelResponse:
    """A choice of a completion, or Ollama's response, which has the same form."""
    message = at(choice, "message")
    goes_on = _has(choice, "delta") or (_has(choice, "finish_reason") and at(choice, "finish_reason") is None)
    is_chunk = at(choice, "done") is False or (message is None and goes_on)
    # An echoed prompt's first token has no figure, and nothing marks where the reply starts.
    is_echoed = as_list(at(choice, "logprobs", "token_logprobs"))[:1] == [None]
    return ModelResponse(
        _text_if_given(first(choice, "text", "response"))
        if message is None
        else _text_in(at(message, "content")),
        [] if is_echoed else _tokens_in(at(choice, "logprobs")),
        _reasoning_in(choice if message is None else message),
        _CHUNK if is_chunk else first(choice, "finish_reason", "done_reason"),
    )


def _from_responses_api(response: object) -> ModelResponse:
    items = as_list(at(response, "output"))
    parts = [part for item in items for part in as_list(at(item, "content")) if _is_text(part)]
    return ModelResponse(
        _text_in(parts) if any(_has(part, "text") for part in parts) else None,
        _tokens_of_parts(parts, "logprobs"),
        finish_reason=at(response, "incomplete_details", "reason") or at(response, "status"),
    )


def _from_gemini(candidate: object) -> ModelResponse:
    return ModelResponse(
        _text_in(at(candidate, "content", "parts")) if _has(candidate, "content") else None,
        _tokens_in(first(candidate, "logprobsResult", "logprobs_result")),
        finish_reason=first(candidate, "finishReason", "finish_reason"),
    )


def _from_vllm(output: object) -> ModelResponse:
    """vLLM as a library has one table a step, by token id."""
    ids = as_list(at(output, "token_ids"))
    return ModelResponse(
        _text_if_given(at(output, "text")),
        [at(output, "logprobs", step, token_id) for step, token_id in enumerate(ids)],
        finish_reason=at(output, "finish_reason"),
    )


def _from_langchain(message: object) -> ModelResponse:
    content, metadata = at(message, "content"), at(message, "response_metadata")
    return ModelResponse(
        _text_in(content),
        _first_filled(
            _tokens_in(first(metadata, "logprobs", "logprobs_result")),
            _tokens_of_parts(content, "logprobs"),
            _from_responses_api(metadata).tokens,
        ),
        _reasoning_in(at(message, "additional_kwargs")),
        first(metadata, *_LANGCHAIN_REASONS) or (_CHUNK if at(message, "type") == "AIMessageChunk" else None),
    )


def _from_pydantic_ai(response: object) -> ModelResponse:
    parts = as_list(at(response, "parts"))
    thinking = next((part for part in reversed(parts) if at(part, "part_kind") == "thinking"), None)
    return ModelResponse(
        _text_in(parts),
        _first_filled(
            _tokens_in(at(response, "provider_details", "logprobs")),
            _tokens_of_parts(parts, "provider_details", "logprobs"),
        ),
        at(thinking, "content"),
        at(response, "finish_reason"),
    )


def _from_ai_sdk(result: object) -> ModelResponse:
    """The provider's own body is preferred: the SDK drops tokens' bytes, and most providers' tokens."""
    body = read_response(at(result, "response", "body")) or ModelResponse(None, [])
    metadata = at(result, "providerMetadata")
    content = first(result, "text", "content")
    return ModelResponse(
        body.text if content is None else _text_in(content),
        _first_filled(
            body.tokens, *(_tokens_in(at(metadata, name, "logprobs")) for name in field_names(metadata))
        ),
        at(result, "reasoningText"),
        at(result, "finishReason"),
        at(result, "object"),
    )


def _with_parsed(response: ModelResponse | None, parsed: object) -> ModelResponse | None:
    return response and response._replace(parsed=parsed)


def read_response(value: object) -> ModelResponse | None:
    """None for an object of no known shape."""

    def is_list(key: str) -> bool:
        return isinstance(at(value, key), list | tuple)

    def holds_objects(key: str) -> bool:
        return is_list(key) and not any(isinstance(item, str | int | float) for item in at(value, key))

    if holds_objects("choices"):
        return _from_choice(at(value, "choices", 0))
    if holds_objects("candidates"):
        return _from_gemini(at(value, "candidates", 0))
    if _has(at(value, "outputs", 0), "token_ids"):
        return _from_vllm(at(value, "outputs", 0))

    if _has(value, "response_metadata"):
        return _from_langchain(value)
    if _has(value, "lc"):
        return read_response(at(value, "kwargs"))
    if _has(value, "raw") and _has(value, "parsed"):
        return _with_parsed(read_response(at(value, "raw")), at(value, "parsed"))
    if is_list("generations"):
        return read_response(at(_flat(at(value, "generations")), 0))
    if _has(at(value, "message"), "response_metadata"):
        return _from_langchain(at(value, "message"))
    if messages := as_list(at(value, "messages")):
        return _with_parsed(
            read_response(messages[-1]), first(value, "structuredResponse", "structured_response")
        )

    if is_list("parts"):
        return _from_pydantic_ai(value)
    if _has(at(value, "response"), "parts"):
        return _with_parsed(_from_pydantic_ai(at(value, "response")), at(value, "output"))

    if _has(value, "providerMetadata") or _has(value, "finishReason"):
        return _from_ai_sdk(value)
    if _has(at(value, "steps", 0), "finishReason"):
        return _from_ai_sdk(at(value, "steps")[-1])

    if holds_objects("output"):
        return _from_responses_api(value)
    if (
        _has(value, "logprobs")
        or _has(at(value, "message"), "content")
        or isinstance(at(value, "done"), bool)
    ):
        return _from_choice(value)
    if _has(value, "role") and _has(value, "content"):
        return ModelResponse(_text_in(at(value, "content")), [], finish_reason=at(value, "stop_reason"))
    return None


def warn_of_shape(value: object) -> None:
    """Once for each shape, since an agent passes the same one with every task. It shows no value."""
    shape = f"{type(value).__name__} with fields {[name[:40] for name in field_names(value)[:8]]}"
    if shape not in _warned and len(_warned) < _MAX_WARNINGS:
        _warned.add(shape)
        log.warning(
            "No confidence can be read from a response of unknown shape (%s). "
            "Pass the provider's whole response or the framework's result, once it is complete.",
            shape,
        )
