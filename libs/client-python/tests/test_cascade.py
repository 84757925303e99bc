import asyncio
import contextvars
import inspect
import threading
from decimal import Decimal

import pytest

from calibrant import AsyncCalibrant, Calibrant, CalibrantError

PATIENT = {"select_timeout": 30, "flush_timeout": 60}
BROKEN = RuntimeError("overloaded")


class Model:
    def __init__(self, answer=None, cost=1, confidence=0.8):
        self.reply = answer and {"answer": answer, "confidence": confidence, "cost": cost, "raw": object()}
        self.calls = 0

    def __call__(self):
        self.calls += 1
        if not self.reply:
            raise BROKEN
        return self.reply


@pytest.fixture(params=[Calibrant, AsyncCalibrant])
def kind(request):
    return request.param


def settled(result):
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def cascade(client, models, **options):
    if isinstance(client, AsyncCalibrant):
        models = {name: lambda call=call: asyncio.to_thread(call) for name, call in models.items()}
    return settled(client.cascade(models, **options))


def test_pays_for_what_the_plan_names_and_lets_another_model_stand_in(service, kind):
    pool = f"thrifty-{kind.__name__}"
    # A budget below the cheapest model's cost leaves no room to explore.
    service.http.patch(f"/v1/pools/{pool}?wait=true", json={"budget": 0.5}).raise_for_status()
    client = kind(pool, url=service.url, digest_key="k", **PATIENT)
    for task in range(60):
        client.predict(f"h{task}", "cheap", 0.8, answer="A", cost=1)
        client.predict(f"h{task}", "dear", 0.8, answer="B", cost=10)
        client.outcome(f"h{task}", correct_answer="A")
    service.expect_grades(pool, "h59", [True, False])

    dear, cheap = Model("B", 10), Model("A")
    result = cascade(client, {"dear": dear, "cheap": cheap}, task_id="t")
    assert (result.answer, result.recorded, result.replies) == ("A", True, {"cheap": cheap.reply})
    assert dear.calls == 0

    result = cascade(client, {"dear": dear, "cheap": Model()}, task_id="u")
    assert (result.answer, result.recorded, result.failures) == ("B", True, {"cheap": BROKEN})
    client.outcome("u", correct_answer="b")
    settled(client.close())
    service.expect_grades(pool, "u", [True])
    assert (client.stats.sent, client.stats.unrecorded) == (181, 0)


def test_runs_a_step_at_once_in_the_callers_context_and_leaves_out_nonsense(service, kind):
    client = kind(f"unreliable-{kind.__name__}", url=service.url, **PATIENT)
    both = threading.Barrier(2, timeout=30)
    question = contextvars.ContextVar("question")
    question.set("A")

    def meets():
        both.wait()
        return {"answer": question.get()}

    nonsense = {"percent": Model("B", confidence=85), "rambles": Model("x" * 100_001), "text": lambda: "B"}
    result = cascade(client, {"a": meets, "b": meets, **nonsense}, task_id="t")
    assert (result.answer, list(result.replies)) == ("A", ["a", "b"])
    assert [type(error) for error in result.failures.values()] == [ValueError, ValueError, TypeError]

    result = cascade(client, {"a": Model()}, task_id="u")
    assert (result.model, result.abstained, result.fallback, result.recorded) == (None, True, False, False)


def test_a_blocking_function_that_hangs_is_left_behind(service):
    released = threading.Event()
    client = Calibrant("hangs", url=service.url, **PATIENT)
    result = client.cascade({"hangs": released.wait}, task_id="t", model_timeout=0.05)
    released.set()
    assert isinstance(result.failures["hangs"], TimeoutError)


def test_an_async_function_is_cancelled_by_its_time_out_and_with_its_caller(service):
    async def main():
        client = AsyncCalibrant("hangs", url=service.url, **PATIENT)
        started, cancelled = asyncio.Event(), asyncio.Queue()

        async def hangs():
            started.set()
            try:
                await asyncio.Future()
            finally:
                cancelled.put_nowait(True)

        result = await client.cascade({"hangs": hangs}, task_id="t", model_timeout=0.05)
        assert isinstance(result.failures["hangs"], TimeoutError)
        await cancelled.get()

        started.clear()
        caller = asyncio.create_task(client.cascade({"hangs": hangs}, task_id="u"))
        await started.wait()
        caller.cancel()
        with pytest.raises(asyncio.CancelledError):
            await caller
        await cancelled.get()

    asyncio.run(asyncio.wait_for(main(), 60))


def test_an_outage_buys_one_answer_abstains_and_queues_it(black_hole, kind):
    drops = []
    client = kind("p", url=black_hole[1], select_timeout=0.05, flush_timeout=0.01, on_drop=drops.append)
    models = {"first": Model(), "second": Model("A"), "third": Model("B")}
    result = cascade(client, models, task_id="t")
    assert (result.answer, result.abstained, result.fallback) == ("A", True, True)
    assert [model.calls for model in models.values()] == [1, 1, 0]
    result = cascade(client, {"a": Model()}, task_id="u", min_probability=0)
    assert (result.model, result.abstained, result.fallback) == (None, True, True)
    settled(client.close())
    assert [(drop.reason, drop.count) for drop in drops] == [("unsent", 1)]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"task_id": None}, "task_id must"),
        ({"models": {}}, "models must"),
        ({"models": {"a": "gpt"}}, "models must"),
        ({"model_timeout": 0}, "model_timeout must"),
        ({"pool": ""}, "pool must"),
        ({"method": "newer"}, "replied 422"),
    ],
)
def test_a_wrong_argument_raises_before_any_model_is_paid_for(service, wrong, message):
    model = Model("A")
    with pytest.raises((TypeError, ValueError, CalibrantError), match=message):
        Calibrant("p", url=service.url, **PATIENT).cascade(**{"models": {"a": model}, "task_id": "t"} | wrong)
    assert model.calls == 0


def test_a_bad_cost_or_signal_costs_that_field_and_a_log_line(service, kind, caplog):
    pool = f"bad-details-{kind.__name__}"
    client = kind(pool, url=service.url, **PATIENT)
    models = {
        "exact": Model("A", Decimal("0.25")),
        "faulty": lambda: {
            "answer": "A",
            "cost": float("nan"),
            "signals": {"judge": float("nan"), "token": 0.5},
        },
    }
    result = cascade(client, models, task_id="t")
    assert (result.answer, list(result.replies), result.failures) == ("A", list(models), {})
    assert ["faulty" in record.getMessage() for record in caplog.records if record.name == "calibrant"] == [
        True
    ]
    client.outcome("t", correct_answer="A")
    settled(client.close())
    service.expect_grades(pool, "t", [True, True])
    stored = service.http.get(f"/v1/pools/{pool}/tasks/t").json()["predictions"]
    assert [(each["cost"], each["signals"] or {}) for each in stored] == [(0.25, {}), (None, {"token": 0.5})]
