import concurrent.futures
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Literal

from . import _checks as check
from ._json_text import Answer
from ._match import MatchRule, check_rule
from ._model_calls import ModelCalls
from ._outbox import encode, log
from ._outgoing import Disguise
from ._reviews import review_pages, sample_pages
from ._session import NO_REPLY, Asked, Session
from ._thresholds import KnownThresholds
from ._transport import check_url
from ._types import (
    Candidate,
    CascadeResult,
    Drop,
    FieldSelection,
    Review,
    ScoredCandidate,
    Selection,
    Stats,
    TaskForReview,
)
from ._vote import local_vote, local_vote_by_field, with_own_values

# The service checks the name, so a method that is newer than this client can be used.
Method = Literal["joint", "margin"] | str

# What tells the selector's reply to a step with no candidates from a proxy's.
_FIRST_STEP = frozenset({"next", "method", "degraded"})


def _warn(drop: Drop) -> None:
    log.warning("calibrant: dropped %d (%s). %s", drop.count, drop.reason, drop.detail)


def _key_of(pool: str, task_id: str) -> str:
    """No name holds a line break."""
    return f"{pool}\n{task_id}"


@dataclass(frozen=True)
class Task:
    """What a selection asks, apart from its candidates."""

    pool: str
    task_id: str | None
    method: str | None
    min_probability: float | None
    workload: str | None

    @property
    def identity(self) -> dict[str, object]:
        return {"pool": self.pool, "taskId": self.task_id, "workload": self.workload}


@dataclass(frozen=True)
class PendingSelection:
    task: Task
    candidates: list[Candidate]
    outgoing: list[dict[str, object]]
    asked: concurrent.futures.Future[Asked]


@dataclass(frozen=True)
class Exchange:
    """One request to the selector, and what had come of it when the wait ended."""

    pending: PendingSelection
    reply: dict[str, Any]
    at_first_attempt: bool
    selection: Selection | None
    next: list[str] | None
    """None in an outage."""


class BaseClient:
    """What the blocking and the asyncio clients share: everything except waiting."""

    def __init__(
        self,
        pool: str,
        *,
        url: str | None = None,
        api_key: str | None = None,
        digest_key: str | None = None,
        match: MatchRule | Mapping[str, MatchRule] = "normalized",
        by_field: bool | Mapping[str, bool] = False,
        select_timeout: float = 2.0,
        flush_timeout: float = 5.0,
        max_buffered: int = 10_000,
        on_drop: Callable[[Drop], object] = _warn,
    ) -> None:
        """`url` and `api_key` default to CALIBRANT_URL and CALIBRANT_API_KEY. Time-outs are in seconds.

        With `digest_key` only a keyed digest of each answer is sent. `match` and `by_field` are the
        pool's settings, for digests and the local vote: one for all pools, or a dict by pool. `pool` serves
        every call that names none. `on_drop` may be called from another thread.
        """
        if url is None:
            url = os.environ.get("CALIBRANT_URL") or "http://127.0.0.1:8080"
        if api_key is None:
            api_key = os.environ.get("CALIBRANT_API_KEY") or None
        if api_key is not None and not re.fullmatch(r"[!-~]+", api_key):
            raise ValueError("api_key must be a key, unspaced")
        if digest_key is not None and not (isinstance(digest_key, str) and digest_key):
            raise ValueError("digest_key must be a string that is not empty")
        if not callable(on_drop):
            raise TypeError("on_drop must be callable")
        for rule in match.values() if isinstance(match, Mapping) else [match]:
            check_rule(rule)
        self._pool = check.name("pool", pool)
        self._digest_key = digest_key
        self._match = match if isinstance(match, str) else dict(match)
        for each in by_field.values() if isinstance(by_field, Mapping) else [by_field]:
            check.boolean("by_field", each)
        self._by_field = dict(by_field) if isinstance(by_field, Mapping) else bool(by_field)
        # By pool, whether its latest reply had fields.
        self._had_fields: dict[str, bool] = {}
        self._select_timeout = check.seconds("select_timeout", select_timeout)
        self._new_session = partial(
            Session,
            check_url(url),
            api_key,
            check.whole_number("max_buffered", max_buffered, 1),
            check.seconds("flush_timeout", flush_timeout),
            on_drop,
        )
        self._sessions = {os.getpid(): self._new_session()}
        self._thresholds: defaultdict[str, KnownThresholds] = defaultdict(KnownThresholds)
        self._is_closed = False

    @property
    def stats(self) -> Stats:
        """This process's counts."""
        return self._session.stats()

    def predict(
        self,
        task_id: str,
        model: str,
        confidence: float | None = None,
        *,
        answer: Answer | None = None,
        signals: Mapping[str, float | None] | None = None,
        cost: float | None = None,
        field_confidences: Mapping[str, float | None] | None = None,
        workload: str | None = None,
        pool: str | None = None,
    ) -> None:
        """Queues an answer that did not pass through `select`. It never blocks."""
        self._check_open()
        pool = self._pool_named(pool)
        candidate = check.candidate(
            {"model": model, "confidence": confidence, "answer": answer, "signals": signals, "cost": cost}
            | {"field_confidences": field_confidences}
        )
        body: dict[str, object] = {
            "pool": pool,
            "taskId": check.name("task_id", task_id),
            **self._disguise(pool, task_id).candidates([candidate])[0],
            "workload": check.optional_name("workload", workload),
        }
        body.pop("likeness", None)
        self._session.outbox.add("predictions", _key_of(pool, task_id), [body])

    def outcome(
        self,
        task_id: str,
        *,
        correct: bool | None = None,
        model: str | None = None,
        correct_answer: Answer | None = None,
        correct_answers: Iterable[Answer] | None = None,
        wrong_fields: Iterable[str] | None = None,
        right_fields: Iterable[str] | None = None,
        source: str | None = None,
        revision: int = 0,
        pool: str | None = None,
    ) -> None:
        """Queues a grade: of a model, of all by what is correct, or by `correct` alone of the selection.

        Under `byField`, `wrong_fields` are wrong and the rest are right, or only `right_fields` if given.
        """
        self._check_open()
        pool = self._pool_named(pool)
        body: dict[str, object] = {
            "pool": pool,
            "taskId": check.name("task_id", task_id),
            "source": check.optional_name("source", source),
            "revision": check.whole_number("revision", revision, 0),
        }
        if sum(each is not None for each in (correct, correct_answer, correct_answers, wrong_fields)) != 1:
            raise ValueError("Give either correct or correct_answer or correct_answers or wrong_fields")
        if right_fields is not None and wrong_fields is None:
            raise ValueError("right_fields goes with wrong_fields, which may be empty")
        disguise = self._disguise(pool, task_id)
        if correct is not None or wrong_fields is not None:
            if wrong_fields is None:
                body["correct"] = check.boolean("correct", correct)
            else:
                body["wrongFields"] = check.paths("wrong_fields", wrong_fields)
            if right_fields is not None:
                body["rightFields"] = check.paths("right_fields", right_fields)
            served = self._session.served.get(_key_of(pool, task_id))
            body["model"] = check.optional_name("model", model) or served
        elif model is not None:
            raise ValueError("model cannot be given with correct_answer or correct_answers")
        elif correct_answers is not None:
            listed = check.correct_answers(correct_answers)
            body["correctAnswers"] = [disguise.answer(each) for each in listed]
        else:
            checked = check.correct_answer("correct_answer", correct_answer)
            body["correctAnswer"] = disguise.answer(checked)
        self._session.outbox.add("outcomes", _key_of(pool, task_id), [body])

    @property
    def _session(self) -> Session:
        """A forked child starts afresh, and leaves what was queued to its parent."""
        pid = os.getpid()
        return self._sessions.get(pid) or self._sessions.setdefault(pid, self._new_session())

    def _check_open(self) -> None:
        if self._is_closed:
            raise RuntimeError("This client is closed.")

    def _pool_named(self, pool: str | None) -> str:
        return check.optional_name("pool", pool) or self._pool

    def _disguise(self, pool: str, task_id: str | None) -> Disguise:
        match = self._match if isinstance(self._match, str) else self._match.get(pool, "normalized")
        by_field = self._by_field if isinstance(self._by_field, bool) else self._by_field.get(pool, False)
        return Disguise(self._digest_key, match, by_field, pool, task_id or "")

    def _task(
        self,
        pool: str | None,
        task_id: str | None,
        method: Method | None,
        min_probability: float | None,
        workload: str | None,
    ) -> Task:
        self._check_open()
        method = check.optional_name("method", method)
        if min_probability is not None:
            min_probability = check.ratio("min_probability", min_probability)
            if method == "margin":
                raise ValueError("min_probability cannot be used under margin")
        task_id, workload = check.optional_name("task_id", task_id), check.optional_name("workload", workload)
        return Task(self._pool_named(pool), task_id, method, min_probability, workload)

    def _model_calls(self, models: object, timeout: float) -> ModelCalls:
        return ModelCalls(models, timeout, limits_answers=self._digest_key is None)

    def _ask(self, task: Task, candidates: list[Candidate], available: list[str] | None) -> PendingSelection:
        outgoing = self._disguise(task.pool, task.task_id).candidates(candidates)
        choice = {"method": task.method, "minProbability": task.min_probability}
        body = encode({**task.identity, **choice, "candidates": outgoing, "available": available})
        return PendingSelection(task, candidates, outgoing, self._session.ask(body, self._select_timeout))

    def _receive(self, pending: PendingSelection) -> Exchange:
        """Looks once, so that a reply which comes late is not taken for a final one."""
        given, at_first_attempt = pending.asked.result() if pending.asked.done() else NO_REPLY
        reply, task = given or {}, pending.task
        selection = _selection_of(reply, pending.candidates)
        if not (selection if pending.candidates else _FIRST_STEP.issubset(reply)):
            return Exchange(pending, {}, at_first_attempt, None, None)
        self._thresholds[task.pool].note(task.method, task.min_probability, reply)
        self._had_fields[task.pool] = "fields" in reply
        return Exchange(pending, reply, at_first_attempt, selection, reply.get("next"))

    def _conclude(self, exchange: Exchange) -> Selection:
        """For a final selection only: the service records no other."""
        pending, selection, task = exchange.pending, exchange.selection, exchange.pending.task
        if not selection:
            threshold = self._thresholds[task.pool].in_force(task.method, task.min_probability)
            rules = self._disguise(task.pool, task.task_id)
            vote = local_vote_by_field if rules.by_field or self._had_fields.get(task.pool) else local_vote
            selection = vote(pending.candidates, threshold, rules.match)
        key = None if task.task_id is None else _key_of(task.pool, task.task_id)
        self._session.note(key, selection, exchange.at_first_attempt)
        if key is not None and not selection.recorded:
            self._session.outbox.add("predictions", key, [task.identity | each for each in pending.outgoing])
        return selection

    def _conclude_cascade(self, last: Exchange, calls: ModelCalls) -> CascadeResult:
        selection = vars(self._conclude(last)) if calls.candidates else _no_answer(last.reply)
        return CascadeResult(**selection, replies=calls.replies, failures=calls.failures)

    def _sample_pages(self, pool: str | None) -> Iterator[list[TaskForReview]]:
        self._check_open()
        return sample_pages(self._session.transport, self._pool_named(pool))

    def _review_pages(
        self, pool: str | None, reviewer: str | None, workload: str | None
    ) -> Iterator[list[Review]]:
        self._check_open()
        given = {"reviewer": reviewer, "workload": workload}
        query = {field: check.name(field, value) for field, value in given.items() if value is not None}
        return review_pages(self._session.transport, self._pool_named(pool), query)

    def _flush(self) -> bool:
        is_empty = self._session.outbox.drain(time.monotonic())
        self._session.outbox.raise_refusal()
        return is_empty

    def _close(self) -> None:
        self._is_closed = True
        self._session.outbox.finish(time.monotonic())
        self._session.transport.close()
        self._session.outbox.raise_refusal()


def _selection_of(reply: dict[str, Any], candidates: list[Candidate]) -> Selection | None:
    """None for a reply that is not the selector's, such as a proxy's."""
    try:
        answers = {each["model"]: each.get("answer") for each in candidates}
        selection = Selection(
            answer=None if candidates and "fields" in reply else answers[reply["model"]],
            model=reply["model"],
            probability=reply["probability"],
            abstained=reply["abstained"],
            abstained_because=reply.get("abstainedBecause"),
            threshold=reply.get("threshold"),
            review=reply.get("review", False),
            fallback=False,
            method=reply["method"],
            state_version=reply["stateVersion"],
            degraded=reply["degraded"],
            recorded=reply["recorded"],
            candidates=tuple(
                ScoredCandidate(*(each[field.name] for field in fields(ScoredCandidate)))
                for each in reply["candidates"]
            ),
        )
        if "fields" not in reply:
            return selection
        named = ("model", "probability", "abstained", "abstainedBecause", "threshold")
        chosen = {path: FieldSelection(None, *map(each.get, named)) for path, each in reply["fields"].items()}
        return with_own_values(selection, candidates, chosen)
    except (KeyError, TypeError):
        return None


def _no_answer(reply: dict[str, Any]) -> dict[str, Any]:
    """For a cascade in which every model failed. `reply` is the service's last, and empty in an outage."""
    return {
        "answer": None,
        "model": None,
        "probability": None,
        "abstained": True,
        "abstained_because": "no-answer",
        "threshold": reply.get("threshold"),
        "review": False,
        "fallback": not reply,
        "method": reply.get("method", "raw"),
        "state_version": reply.get("stateVersion"),
        "degraded": reply.get("degraded", True),
        "recorded": False,
        "candidates": (),
    }
