from functools import reduce

from ._match import MatchRule, comparable
from ._types import Candidate, ScoredCandidate, Selection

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


def _weight(supporters: list[Candidate]) -> float:
    return sum(map(_assumed_confidence, supporters))


def _assumed_confidence(candidate: Candidate) -> float:
    """As in the service's raw vote, a candidate that stated no confidence counts as even odds."""
    confidence = candidate.get("confidence")
    return 0.5 if confidence is None else confidence
