from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from ._json_text import Answer


class _Named(TypedDict):
    model: str


class _Answered(TypedDict, total=False):
    confidence: float | None
    """Absent or None if the model stated none. The candidate still votes."""
    answer: Answer | None
    signals: Mapping[str, float | None] | None
    """Up to 8 further numbers on any scale, such as a verifier's score. None counts as missing."""
    cost: float | None
    """What the call cost, in your own unit."""
    field_confidences: Mapping[str, float | None] | None
    """Under `byField`: by path, as `field_confidences` returns them."""


class Candidate(_Named, _Answered):
    pass


class ModelReply(_Answered, total=False):
    raw: Any
    """Whatever else you want back, such as the provider's response. It is never sent."""


@dataclass(frozen=True)
class ScoredCandidate:
    model: str
    confidence: float | None
    calibrated: float
    probability: float | None
    observations: int


@dataclass(frozen=True)
class FieldSelection:
    answer: Answer | None
    """None if the field is absent."""
    model: str
    probability: float | None
    abstained: bool
    abstained_because: str | None
    threshold: float | None


@dataclass(frozen=True)
class Selection:
    answer: Answer | None
    model: str
    probability: float | None
    abstained: bool
    fallback: bool
    """The service did not answer in time, and this is a local vote by stated confidence."""
    method: str
    """`raw` in a fallback."""
    state_version: str | None
    degraded: bool
    recorded: bool
    candidates: tuple[ScoredCandidate, ...]
    threshold: float | None = None
    """The probability below which this selection abstains. None if it is unknown."""
    review: bool = False
    """Please grade this task, even if it was accepted. False in a fallback."""
    abstained_because: str | None = None
    """None if the answer was accepted. Otherwise a code, such as `below-threshold` or `gate-shut`."""
    fields: dict[str, FieldSelection] | None = None
    """Under `byField`, by path. `answer` is composed of them, and `abstained` is true if any is."""


@dataclass(frozen=True)
class CascadeResult:
    """The fields of a `Selection`, with what the models returned."""

    answer: Answer | None
    model: str | None
    """None if no model answered. The task is then abstained on."""
    probability: float | None
    abstained: bool
    fallback: bool
    method: str
    state_version: str | None
    degraded: bool
    recorded: bool
    candidates: tuple[ScoredCandidate, ...]
    threshold: float | None
    review: bool
    replies: dict[str, ModelReply]
    """What each model that answered returned."""
    failures: dict[str, BaseException]
    """Why each of the others that were asked gave no answer."""
    abstained_because: str | None = None
    fields: dict[str, FieldSelection] | None = None


@dataclass(frozen=True)
class TaskForReview:
    task_id: str
    opened_at: str
    """When the service first heard of it, in ISO 8601."""


@dataclass(frozen=True)
class Review(TaskForReview):
    reason: Literal["second-opinion", "sample", "abstained"]
    abstained: bool
    workload: str | None
    model: str
    """Whose answer was served."""
    due_at: str | None
    """For the sample: when it is overdue."""
    url: str | None
    """From the pool's `taskUrl`."""
    fields: list[dict[str, Any]] | None = None
    """Under `byField`: each field's `path`, `model` and `abstained`."""


@dataclass(frozen=True)
class Drop:
    reason: Literal["overflow", "refused", "unsent"]
    """The buffer was full, the service said no, or there was no acknowledgement before the end."""
    count: int
    detail: str


@dataclass(frozen=True)
class Stats:
    sent: int
    """Predictions and outcomes that the service acknowledged."""
    buffered: int
    dropped: int
    fallbacks: int
    """Selections made by the local vote."""
    unrecorded: int
    """Selections with a task id that the service did not record."""


class CalibrantError(Exception):
    """The service refused a request: an argument, the key or the URL is wrong. Never an outage."""

    def __init__(self, message: str, status: int, pointer: str | None = None) -> None:
        # All in args, so that it can be pickled out of a worker process.
        super().__init__(message, status, pointer)
        self.status = status
        self.pointer = pointer

    def __str__(self) -> str:
        return str(self.args[0])
