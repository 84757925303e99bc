"""Connects an agent to Calibrant, and gets a confidence from a model's reply."""

from ._client import AsyncCalibrant, Calibrant
from ._confidence.agreement import Agreement, agreement
from ._confidence.stated import stated_confidence
from ._confidence.token import Aggregation, field_confidences, token_confidence
from ._json_text import Answer
from ._match import MatchRule
from ._types import (
    CalibrantError,
    Candidate,
    CascadeResult,
    Drop,
    FieldSelection,
    ModelReply,
    Review,
    ScoredCandidate,
    Selection,
    Stats,
    TaskForReview,
)

__all__ = [
    "Aggregation",
    "Agreement",
    "Answer",
    "AsyncCalibrant",
    "Calibrant",
    "CalibrantError",
    "Candidate",
    "CascadeResult",
    "Drop",
    "FieldSelection",
    "MatchRule",
    "ModelReply",
    "Review",
    "ScoredCandidate",
    "Selection",
    "Stats",
    "TaskForReview",
    "agreement",
    "field_confidences",
    "stated_confidence",
    "token_confidence",
]
