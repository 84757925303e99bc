from typing import Any


def _own_threshold(method: str | None, min_probability: float | None) -> float | None:
    """The threshold that a request brings. The service applies the higher of this and the error target's."""
    return 0 if min_probability is None and method == "margin" else min_probability


class KnownThresholds:
    """What the service has said of a pool's threshold, for use when it does not reply."""

    def __init__(self) -> None:
        # By the method that the request named, if any: a pool under margin reports 0 whatever it sets for
        # the others.
        self._by_method: dict[str | None, float | None] = {}
        # The threshold that holds the pool's error target. None until a reply shows it, or that there is
        # none.
        self._floor: float | None = None

    def note(self, method: str | None, min_probability: float | None, reply: dict[str, Any]) -> None:
        used_method, threshold, degraded = reply["method"], reply.get("threshold"), reply["degraded"]
        own = _own_threshold(used_method, min_probability)
        if reply.get("hasErrorTarget"):
            # This task's workload may be one without a target.
            self._floor = threshold or None
        elif threshold == 0 or reply.get("hasErrorTarget") is False:
            # A degraded reply may not have seen the pool's settings.
            if not degraded:
                self._floor = 0
        elif threshold is not None and own is not None:
            if threshold > own:
                self._floor = threshold
        elif threshold is not None and threshold != self._by_method.get(method):
            # It may be the pool's minProbability, which a request can lower, or its target's, which none can.
            self._floor = None
        if min_probability is None:
            self._by_method.update({method: threshold, used_method: threshold})

    def in_force(self, method: str | None, min_probability: float | None) -> float | None:
        """The threshold that the service would apply to this request, or None if that is unknown."""
        own, floor = _own_threshold(method, min_probability), self._floor
        asked = self._by_method.get(method) if own is None else own
        if asked is None or (asked == 0 and floor is None):
            return None
        return max(asked, floor or 0)
