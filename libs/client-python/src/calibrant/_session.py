import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ._outbox import Outbox
from ._transport import Transport, backoff
from ._types import CalibrantError, Drop, Selection, Stats

_SELECT_ATTEMPTS = 3
_REMEMBERED_SELECTIONS = 100_000

# The selector's reply, if there is one, and whether it came at the first attempt.
Asked = tuple[dict[str, Any] | None, bool]
NO_REPLY: Asked = (None, False)


class Session:
    """What a client holds in one process. Locks, threads and sockets do not survive a fork."""

    def __init__(
        self,
        url: str,
        api_key: str | None,
        max_buffered: int,
        flush_timeout: float,
        on_drop: Callable[[Drop], object],
    ) -> None:
        self.transport = Transport(url, api_key)
        self.outbox = Outbox(self.transport, max_buffered, flush_timeout, on_drop)
        # By pool and task, the model that was served, where the service may have recorded none or another.
        self.served: OrderedDict[str, str] = OrderedDict()
        self._lock = threading.Lock()
        self._fallbacks = self._unrecorded = 0

    def stats(self) -> Stats:
        return Stats(*self.outbox.counts(), self._fallbacks, self._unrecorded)

    def ask(self, body: bytes, timeout: float) -> Future[Asked]:
        """In a thread, because no socket time-out bounds a name look-up or a trickling reply."""
        asked: Future[Asked] = Future()
        # Running, so that a caller who stops waiting cannot cancel it under the thread.
        asked.set_running_or_notify_cancel()
        deadline = time.monotonic() + timeout

        def run() -> None:
            try:
                asked.set_result(self._attempts(body, deadline))
            except CalibrantError as refusal:
                asked.set_exception(refusal)

        try:
            threading.Thread(target=run, name="calibrant-select", daemon=True).start()
        except RuntimeError:
            asked.set_result(NO_REPLY)
        return asked

    def note(self, task_key: str | None, selection: Selection, at_first_attempt: bool) -> None:
        with self._lock:
            self._fallbacks += selection.fallback
            if task_key is None:
                return
            self._unrecorded += not selection.recorded
            is_in_doubt = not (selection.recorded and at_first_attempt) or task_key in self.served
            # An object that is composed of fields is no one model's answer.
            if is_in_doubt and selection.fields is None:
                self.served[task_key] = selection.model
                if len(self.served) > _REMEMBERED_SELECTIONS:
                    self.served.popitem(last=False)

    def _attempts(self, body: bytes, deadline: float) -> Asked:
        for failures in range(_SELECT_ATTEMPTS):
            wait = max(self.transport.hold("select"), backoff(failures) if failures else 0.0)
            left = deadline - time.monotonic() - wait
            if left <= 0:
                break
            if wait:
                time.sleep(wait)
            if reply := self.transport.post("select", body, left):
                return reply, failures == 0
        return NO_REPLY
