"""Answers as they leave the process: as they are, or as digests with what the service cannot work out."""

from dataclasses import dataclass
from functools import partial

from . import _checks as check
from ._fields import Field, composed, fields_of
from ._json_text import Answer
from ._likeness import likeness_rows
from ._match import MatchRule, digest_of
from ._types import Candidate


@dataclass(frozen=True)
class Disguise:
    key: str | None
    """None where answers are sent as they are."""
    match: MatchRule
    by_field: bool
    pool: str
    task_id: str

    def answer(self, answer: Answer | None) -> Answer | None:
        if self.key is None:
            check.answer_length(answer)
            return answer
        digest = partial(digest_of, key=self.key, match=self.match, pool=self.pool)
        fields = fields_of(answer) if self.by_field else None
        if fields is None:
            return digest(answer, task_id=self.task_id)
        return composed(
            Field(keys, digest(value, task_id=f"{self.task_id}\n{path}"))
            for path, (keys, value) in fields.items()
        )

    def candidates(self, candidates: list[Candidate]) -> list[dict[str, object]]:
        compares = self.key is not None and self.match == "text" and not self.by_field
        likeness = _likeness_by_model(candidates) if compares else {}
        outgoing: list[dict[str, object]] = []
        for each in candidates:
            sent: dict[str, object] = {**each, "answer": self.answer(each.get("answer"))}
            confidences = sent.pop("field_confidences", None)
            if confidences is not None and (self.by_field or self.key is None):
                sent["fieldConfidences"] = confidences
            if each["model"] in likeness:
                sent["likeness"] = likeness[each["model"]]
            outgoing.append(sent)
        return outgoing


def _likeness_by_model(candidates: list[Candidate]) -> dict[str, dict[str, float]]:
    answers = {each["model"]: answer for each in candidates if (answer := each.get("answer")) is not None}
    models = sorted(answers)
    return {
        models[place]: {models[place - 1 - back]: percent / 100 for back, percent in enumerate(row)}
        for place, row in enumerate(likeness_rows([answers[model] for model in models]))
    }
