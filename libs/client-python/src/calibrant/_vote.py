from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from ._fields import composed, field_at, fields_of, paths_among
from ._match import MatchRule, comparable
from ._types import Candidate, FieldSelection, ScoredCandidate, Selection

# Sums this close are equal, as in the service: 0.1 + 0.2 must not beat 0.3.
_TIE = 1e-12


def local_vote(candidates: list[Candidate], threshold: float | None, match: MatchRule) -> Selection:
    """The answer with the highest sum of stated confidences. Ties go by model name."""
    groups: dict[str | int, list[Candidate]] = {}
    for index, candidate in enumerate(sorted(candidates, key=lambda each: each["model"])):
        groups.setdefault(comparable(candidate.get("answer"), match) or index, []).append(candidate)
    supporters = reduce(lambda a, b: b if _weight(b) > _weight(a) + _TIE else a, groups.values())
    winner = max(supporters, key=_assumed_confidence)
    return Selection(
        answer=winner.get("answer"),
        model=winner["model"],
        probability=None,
        # A vote gives no probability, so it meets only a threshold that is known to be 0.
        abstained=threshold != 0,
        abstained_because=None if threshold == 0 else "degraded",
        threshold=threshold,
        fallback=True,
        method="raw",
        state_version=None,
        degraded=True,
        recorded=False,
        candidates=tuple(
            ScoredCandidate(each["model"], each.get("confidence"), _assumed_confidence(each), None, 0)
            for each in candidates
        ),
    )


def with_own_values(
    selection: Selection, candidates: list[Candidate], chosen: Mapping[str, FieldSelection]
) -> Selection:
    """Takes each value from its model's answer, since the service may have seen only digests."""
    documents = {each["model"]: fields_of(each.get("answer")) or {} for each in candidates}
    own = {path: field_at(documents[field.model], path) for path, field in chosen.items()}
    fields = {path: replace(chosen[path], answer=each.value if each else None) for path, each in own.items()}
    return replace(selection, answer=composed(own.values()) if own else None, fields=fields)


def local_vote_by_field(candidates: list[Candidate], threshold: float | None, match: MatchRule) -> Selection:
    documents = [
        (each, fields) for each in candidates if (fields := fields_of(each.get("answer"))) is not None
    ]
    chosen = {}
    for path in paths_among([fields for _, fields in documents]):
        values: list[Candidate] = [
            {
                "model": each["model"],
                "confidence": (each.get("field_confidences") or {}).get(path, each.get("confidence")),
                # No value that is present is an empty object, so that stands for an absent one.
                "answer": fields[path].value if path in fields and fields[path].value is not None else {},
            }
            for each, fields in documents
        ]
        vote = local_vote(values, threshold, match)
        chosen[path] = FieldSelection(
            None, vote.model, None, vote.abstained, vote.abstained_because, threshold
        )
    whole = with_own_values(local_vote(candidates, threshold, match), candidates, chosen)
    return whole if chosen else replace(whole, abstained=True, abstained_because="no-answer")


def _weight(supporters: list[Candidate]) -> float:
    return sum(map(_assumed_confidence, supporters))


def _assumed_confidence(candidate: Candidate) -> float:
    """As in the service's raw vote, a candidate that stated no confidence counts as even odds."""
    confidence = candidate.get("confidence")
    return 0.5 if confidence is None else confidence
