import asyncio
import concurrent.futures
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from . import _checks as check
from ._base_client import BaseClient, Exchange, Method, Task
from ._types import Candidate, CascadeResult, ModelReply, Review, Selection, TaskForReview

_Sync = TypeVar("_Sync", bound="Calibrant")
_Async = TypeVar("_Async", bound="AsyncCalibrant")


class Calibrant(BaseClient):
    """For one pool or several, safe across threads and forks. Only the review lists raise in an outage."""

    def select(
        self,
        candidates: Iterable[Candidate],
        *,
        task_id: str | None = None,
        method: Method | None = None,
        min_probability: float | None = None,
        workload: str | None = None,
        pool: str | None = None,
    ) -> Selection:
        """Says which answer to trust. With no reply in time, it votes locally and sets `fallback`."""
        task = self._task(pool, task_id, method, min_probability, workload)
        return self._conclude(self._exchange(task, check.candidates(candidates)))

    def cascade(
        self,
        models: Mapping[str, Callable[[], ModelReply]],
        *,
        task_id: str,
        method: Method | None = None,
        min_probability: float | None = None,
        workload: str | None = None,
        pool: str | None = None,
        model_timeout: float = 120.0,
    ) -> CascadeResult:
        """Asks the models that the pool's plan names, in steps, and selects among their answers.

        Each function runs in a thread of its own. One that raises, takes too long or returns what cannot be
        sent is left out, and listed in `failures`. In an outage only the first that answers is paid for.
        """
        task = self._task(pool, check.name("task_id", task_id), method, min_probability, workload)
        calls = self._model_calls(models, model_timeout)
        while True:
            step = self._exchange(task, calls.candidates, calls.available)
            if not calls.follow(step.next):
                return self._conclude_cascade(step, calls)

    def reviews(
        self, *, reviewer: str | None = None, workload: str | None = None, pool: str | None = None
    ) -> Iterator[Review]:
        """All the work that waits for a person, the most useful first. An outage raises ConnectionError.

        `reviewer` is the `source` of their grades: they get an order of their own, and no task they graded.
        """
        for page in self._review_pages(pool, reviewer, workload):
            yield from page

    def awaiting_review(self, *, pool: str | None = None) -> Iterator[TaskForReview]:
        """The ungraded tasks of the review sample, oldest first. An outage raises ConnectionError."""
        for page in self._sample_pages(pool):
            yield from page

    def flush(self) -> bool:
        """Sends what is queued, and says whether that finished in time. Raises a refusal met on the way."""
        return self._flush()

    def close(self) -> None:
        """Flushes, drops what is left, and closes the connections."""
        self._close()

    def __enter__(self: _Sync) -> _Sync:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _exchange(
        self, task: Task, candidates: list[Candidate], available: list[str] | None = None
    ) -> Exchange:
        pending = self._ask(task, candidates, available)
        concurrent.futures.wait([pending.asked], self._select_timeout)
        return self._receive(pending)


class AsyncCalibrant(BaseClient):
    """`Calibrant` for asyncio, tied to no one loop. `predict` and `outcome` are not awaited."""

    async def select(
        self,
        candidates: Iterable[Candidate],
        *,
        task_id: str | None = None,
        method: Method | None = None,
        min_probability: float | None = None,
        workload: str | None = None,
        pool: str | None = None,
    ) -> Selection:
        """Says which answer to trust. With no reply in time, it votes locally and sets `fallback`."""
        task = self._task(pool, task_id, method, min_probability, workload)
        return self._conclude(await self._exchange(task, check.candidates(candidates)))

    async def cascade(
        self,
        models: Mapping[str, Callable[[], Awaitable[ModelReply]]],
        *,
        task_id: str,
        method: Method | None = None,
        min_probability: float | None = None,
        workload: str | None = None,
        pool: str | None = None,
        model_timeout: float = 120.0,
    ) -> CascadeResult:
        """`Calibrant.cascade` for async functions. One that takes too long is cancelled."""
        task = self._task(pool, check.name("task_id", task_id), method, min_probability, workload)
        calls = self._model_calls(models, model_timeout)
        while True:
            step = await self._exchange(task, calls.candidates, calls.available)
            if not await calls.follow_async(step.next):
                return self._conclude_cascade(step, calls)

    async def reviews(
        self, *, reviewer: str | None = None, workload: str | None = None, pool: str | None = None
    ) -> AsyncIterator[Review]:
        """`Calibrant.reviews`, for `async for`."""
        pages = self._review_pages(pool, reviewer, workload)
        while (page := await asyncio.to_thread(next, pages, None)) is not None:
            for review in page:
                yield review

    async def awaiting_review(self, *, pool: str | None = None) -> AsyncIterator[TaskForReview]:
        """The ungraded tasks of the review sample, oldest first. An outage raises ConnectionError."""
        pages = self._sample_pages(pool)
        while (page := await asyncio.to_thread(next, pages, None)) is not None:
            for task in page:
                yield task

    async def flush(self) -> bool:
        """Sends what is queued, and says whether that finished in time. Raises a refusal met on the way."""
        return await asyncio.to_thread(self._flush)

    async def close(self) -> None:
        """Flushes, drops what is left, and closes the connections."""
        await asyncio.to_thread(self._close)

    async def __aenter__(self: _Async) -> _Async:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _exchange(
        self, task: Task, candidates: list[Candidate], available: list[str] | None = None
    ) -> Exchange:
        pending = self._ask(task, candidates, available)
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(pending.asked), self._select_timeout)
        return self._receive(pending)
