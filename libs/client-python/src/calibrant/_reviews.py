import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ._transport import Transport, backoff
from ._types import Review, TaskForReview

_ATTEMPTS = 3
_ATTEMPT_TIMEOUT = 10.0
_TASKS_PER_PAGE = "1000"
# Short, since others do some of a page's reviews while one is worked through.
_REVIEWS_PER_PAGE = "20"
_REVIEW_FIELDS = ("taskId", "openedAt", "reason", "abstained", "workload", "model", "dueAt", "url", "fields")


def sample_pages(transport: Transport, pool: str) -> Iterator[list[TaskForReview]]:
    for page in _pages(transport, pool, "tasks", {"status": "review", "limit": _TASKS_PER_PAGE}):
        yield [TaskForReview(each["taskId"], each["openedAt"]) for each in page]


def review_pages(transport: Transport, pool: str, query: dict[str, str]) -> Iterator[list[Review]]:
    for page in _pages(transport, pool, "reviews", {**query, "limit": _REVIEWS_PER_PAGE}):
        yield [Review(*(each.get(field) for field in _REVIEW_FIELDS)) for each in page]


def _pages(transport: Transport, pool: str, items: str, query: dict[str, str]) -> Iterator[list[Any]]:
    """A page may be empty without being the last."""
    route = f"pools/{quote(pool, safe='')}/{items}"
    while True:
        page = _page(transport, route, items, query)
        yield page[items]
        if page.get("nextCursor") is None:
            return
        query["cursor"] = page["nextCursor"]


def _page(transport: Transport, route: str, items: str, query: dict[str, str]) -> dict[str, Any]:
    for failures in range(_ATTEMPTS):
        wait = max(transport.hold(route), backoff(failures) if failures else 0.0)
        if wait > _ATTEMPT_TIMEOUT:
            break
        time.sleep(wait)
        reply = transport.get(route, query, _ATTEMPT_TIMEOUT)
        if reply and isinstance(reply.get(items), list):
            return reply
    raise ConnectionError(f"The tasks that await review could not be listed: {transport.failure}.")
