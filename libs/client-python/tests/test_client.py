import asyncio
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from services import until

from calibrant import AsyncCalibrant, Calibrant, CalibrantError, Stats
from calibrant._base_client import _selection_of

LATE_THREADS = Path(__file__).with_name("late_threads.py")
PATIENT = {"select_timeout": 30, "flush_timeout": 60}
CANDIDATES = [
    {"model": "a", "answer": "Sydney", "confidence": 0.7},
    {"model": "b", "answer": " Canberra", "confidence": 0.65},
    {"model": "c", "answer": "canberra\r\n", "confidence": 0.6},
]


def summary(drops):
    return [(drop.reason, drop.count) for drop in drops]


def run_agent(script):
    return run_python("-c", f"from calibrant import Calibrant\n{script}")


def run_python(*args):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1] / "src")}
    command = [sys.executable, *args]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)


@pytest.mark.parametrize("digest_key", [None, "secret"])
def test_equal_answers_vote_and_are_graded_together(service, digest_key):
    pool = f"loop-{digest_key}"
    with Calibrant(pool, url=service.url, digest_key=digest_key, **PATIENT) as client:
        choice = client.select(CANDIDATES, task_id="t", method="margin")
        assert (choice.answer, choice.fallback, choice.recorded) == (" Canberra", False, True)
        client.outcome("t", correct_answer="CANBERRA")
        for index, answer in enumerate([1.0, "1", True, "\ud83d", ""]):
            client.predict("u", f"m{index}", 0.5, answer=answer)
        client.outcome("u", correct_answer=1)
    assert client.stats == Stats(sent=7, buffered=0, dropped=0, fallbacks=0, unrecorded=0)
    service.expect_grades(pool, "t", [False, True, True])
    service.expect_grades(pool, "u", [True, True, False, False, None])
    with pytest.raises(RuntimeError, match="closed"):
        client.outcome("t", correct=True)


@pytest.mark.parametrize("digest_key", [None, "secret"])
def test_values_and_json_answers_vote_without_a_confidence(service, digest_key):
    pool = f"value-{digest_key}"
    service.http.patch(f"/v1/pools/{pool}", json={"match": "value"}).raise_for_status()
    candidates = [
        {"model": "a", "answer": "30", "confidence": 0.7, "cost": 0.01},
        {"model": "b", "answer": {"total": 29, "unit": "EUR"}, "signals": {"judge": 4, "token": None}},
        {"model": "c", "answer": '{"unit": "eur", "total": 29.00}', "confidence": None},
    ]

    async def main():
        options = {"digest_key": digest_key, "match": "value", **PATIENT}
        async with AsyncCalibrant(pool, url=service.url, **options) as client:
            choice = await client.select(candidates, task_id="t", method="margin")
            client.predict("t", "d", answer="**29.0**", signals={"judge": -1}, cost=0)
            client.outcome("t", correct_answers=(29, {"unit": "EUR", "total": 29.0}))
        return choice

    choice = asyncio.run(main())
    assert (choice.answer, choice.fallback) == ({"total": 29, "unit": "EUR"}, False)
    assert [each.confidence for each in choice.candidates] == [0.7, None, None]
    service.expect_grades(pool, "t", [False, True, True, True])
    a, b, _, d = service.predictions(pool, "t")
    assert (a["cost"], b["signals"], d["signals"], d["cost"]) == (0.01, {"judge": 4}, {"judge": -1}, 0)


def test_the_async_client_serves_one_loop_after_another(service):
    client = AsyncCalibrant("async", url=service.url, **PATIENT)

    async def work(task_id):
        choice = await client.select(CANDIDATES, task_id=task_id, method="margin")
        client.outcome(task_id, correct=False)
        return choice.fallback, await client.flush()

    async def together(task_ids):
        return set(await asyncio.gather(*map(work, task_ids)))

    assert asyncio.run(together("abcd")) == asyncio.run(together("efgh")) == {(False, True)}
    service.expect_grades("async", "h", [None, False, False])


def test_a_hung_service_gets_a_local_vote_and_does_not_block_the_loop(black_hole):
    drops = []

    async def main():
        options = {"select_timeout": 0.2, "flush_timeout": 0.01, "on_drop": drops.append}
        async with AsyncCalibrant("p", url=black_hole[1], **options) as client:
            pending = asyncio.create_task(client.select(CANDIDATES, task_id="t", min_probability=0.5))
            await asyncio.sleep(0)
            assert not pending.done()
            return await pending

    choice = asyncio.run(main())
    assert (choice.model, choice.probability, choice.fallback, choice.abstained) == ("b", None, True, True)
    assert summary(drops) == [("unsent", 3)]


def test_only_the_service_judges_the_name_of_a_method(service):
    with Calibrant("p", url=service.url, **PATIENT) as client, pytest.raises(CalibrantError) as refusal:
        client.select(CANDIDATES, method="newer")
    assert (refusal.value.status, refusal.value.pointer) == (422, "/method")


def test_a_reply_may_name_any_method_and_lack_a_threshold(service):
    reply = service.http.post("/v1/select", json={"pool": "p", "candidates": CANDIDATES}).json()
    reply.pop("threshold", None)
    reply.pop("review", None)
    choice = _selection_of(reply | {"method": "newer"}, CANDIDATES)
    assert (choice.method, choice.threshold, choice.review) == ("newer", None, False)


def test_lists_what_awaits_review_page_by_page(service, monkeypatch):
    monkeypatch.setattr("calibrant._reviews._TASKS_PER_PAGE", "2")
    monkeypatch.setattr("calibrant._reviews._REVIEWS_PER_PAGE", "2")
    service.http.patch("/v1/pools/to%2Freview", json={"reviewRate": 1}).raise_for_status()
    ids = [f"t{index}" for index in range(6)]
    with Calibrant("to/review", url=service.url, **PATIENT) as client:
        until(lambda: client.select(CANDIDATES, task_id=ids[0]).review)
        assert all(client.select(CANDIDATES, task_id=each).review for each in ids[1:])
        client.outcome(ids[0], correct=True)
        until(lambda: [task.task_id for task in client.awaiting_review()] == ids[1:])
        work = sorted((each.task_id, each.reason) for each in client.reviews(reviewer="ana"))
        assert work == [(each, "sample") for each in ids[1:]]

    async def listed():
        async with AsyncCalibrant("to/review", url=service.url) as client:
            return [task.task_id async for task in client.awaiting_review()]

    assert asyncio.run(listed()) == ids[1:]


def test_the_fallback_abstains_unless_the_threshold_is_known_to_be_0(unstarted):
    def gate(client, **request):
        choice = client.select([{"model": "m", "confidence": 0.99}], **request)
        return choice.fallback, choice.threshold, choice.abstained

    strict, lax = (Calibrant(pool, url=unstarted.url, **PATIENT) for pool in ("strict", "lax"))
    assert gate(lax) == (True, None, True)
    unstarted.start()
    unstarted.http.patch("/v1/pools/strict", json={"minProbability": 0.95}).raise_for_status()
    until(lambda: gate(strict)[:2] == (False, 0.95))
    assert gate(lax) == gate(strict, min_probability=0) == gate(strict, method="margin") == (False, 0, False)
    unstarted.stop()
    assert gate(strict) == gate(lax, min_probability=0.95) == (True, 0.95, True)
    assert gate(lax) == gate(strict, min_probability=0) == (True, 0, False)
    with pytest.raises(ConnectionError, match="could not be listed"):
        next(lax.awaiting_review())


def test_a_digest_key_keeps_answers_off_the_wire(black_hole):
    listener, url = black_hole
    choice = Calibrant("p", url=url, digest_key="k", select_timeout=0.5).select(CANDIDATES)
    assert (choice.answer, choice.fallback) == (" Canberra", True)
    listener.settimeout(30)
    with listener.accept()[0] as connection:
        sent = connection.makefile().read()
    assert len(re.findall(r'"answer":"[0-9a-f]{32}"', sent)) == 3


def test_what_is_queued_in_an_outage_joins_afterwards_and_overflow_is_counted(unstarted):
    drops = []
    client = Calibrant("p", url=unstarted.url, max_buffered=4, on_drop=drops.append, **PATIENT)
    assert client.select(CANDIDATES, task_id="t").fallback
    client.outcome("t", correct=True)
    for task_id in "xyz":
        client.predict(task_id, "a", 1)
    unstarted.start()
    assert client.flush()
    unstarted.expect_grades("p", "t", [None, True, True])
    assert client.stats == Stats(sent=4, buffered=0, dropped=3, fallbacks=1, unrecorded=1)
    assert summary(drops) == [("overflow", 1), ("overflow", 2)]


def test_threads_share_a_client_and_batches_keep_within_the_limits(service):
    with Calibrant("bulk", url=service.url, **PATIENT) as client:

        def work(index):
            for candidate in CANDIDATES:
                client.predict(f"t{index}", **candidate)
            client.outcome(f"t{index}", correct_answer="Sydney")

        with ThreadPoolExecutor(8) as threads:
            list(threads.map(work, range(400)))
        for model in range(25):
            client.predict("long", f"m{model}", 1, answer="é" * 100_000)
        client.outcome("long", correct_answer="é" * 100_000)
    assert (client.stats.sent, client.stats.dropped) == (1626, 0)
    service.expect_grades("bulk", "long", [True] * 25)
    for task_id in ("t0", "t250", "t399", "long"):
        assert {each["candidate"] for each in service.predictions("bulk", task_id)} == {True}


def test_an_item_that_only_the_service_finds_fault_with_costs_its_neighbours_nothing(service):
    drops = []
    client = Calibrant("mixed", url=service.url, on_drop=drops.append, **PATIENT)
    items = [{"pool": "mixed", "taskId": "t", "model": f"m{n}", "confidence": n} for n in (0, 80, 1)]
    client._session.outbox.add("predictions", "t", items)
    with pytest.raises(CalibrantError, match="confidence"):
        client.close()
    assert (client.stats.sent, summary(drops)) == (2, [("refused", 1)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda client: client.predict("t", "m", 80), "0 to 1"),
        (lambda client: client.predict("t", "m", float("nan")), "0 to 1"),
        (lambda client: client.predict("t", "m", True), "confidence"),
        (lambda client: client.predict(7, "m", 1), "task_id"),
        (lambda client: client.predict("t", "😀" * 101, 1), "model"),
        (lambda client: client.predict("t", "m", 1, answer=2**53), "answer"),
        (lambda client: client.predict("t", "m", 1, answer="x" * 100_001), "answer"),
        (lambda client: client.outcome("t", correct=None), "correct"),
        (lambda client: client.outcome("t", correct="no"), "correct"),
        (lambda client: client.outcome("t", correct_answer=" "), "empty"),
        (lambda client: client.outcome("t", correct_answer="B", model="m"), "model"),
        (lambda client: client.select([]), "candidates"),
        (lambda client: client.select(CANDIDATES * 2), "twice"),
        (lambda client: client.select([{"model": "m", "confidense": 1}]), "confidense"),
        (lambda _: Calibrant("p", url="localhost:8080"), "url"),
        (lambda client: client.predict("t", "m", answer={1: "a"}), "strings as keys"),
        (lambda client: client.predict("t", "m", answer=[{"a": 2**53}]), "below 2"),
        (lambda client: client.predict("t", "m", answer=["x" * 100_000]), "at most 100000"),
        (lambda client: client.predict("t", "m", signals={"a": float("nan")}), "finite"),
        (lambda client: client.predict("t", "m", signals=dict.fromkeys("abcdefghi", 1)), "at most 8"),
        (lambda client: client.predict("t", "m", signals={"x" * 65: 1}), "1 to 64"),
        (lambda client: client.predict("t", "m", cost=-1), "cost"),
        (lambda client: client.outcome("t", correct_answers="Paris"), "a list"),
        (lambda client: client.outcome("t", correct_answers=[]), "1 to 256"),
        (lambda client: client.outcome("t", correct_answers=["a", " "]), "empty"),
        (lambda client: client.outcome("t", correct_answer="a", correct_answers=["a"]), "either"),
    ],
)
def test_a_wrong_argument_raises_at_the_call(service, call, message):
    with Calibrant("p", url=service.url) as client, pytest.raises((TypeError, ValueError), match=message):
        call(client)


def test_a_wrong_key_is_no_outage_and_retry_after_is_honoured(unstarted, tmp_path):
    unstarted.settings |= {
        "CALIBRANT_KEYS_FILE": str(tmp_path / "keys.json"),
        "CALIBRANT_REQUESTS_PER_KEY": "1",
    }
    key = unstarted.command("keys", "create", "--scopes", "select,outcome").strip()
    unstarted.start()

    drops = []
    stranger = Calibrant("p", url=unstarted.url, api_key="wrong", on_drop=drops.append, **PATIENT)
    with pytest.raises(CalibrantError, match="401"):
        stranger.select(CANDIDATES)
    with pytest.raises(CalibrantError, match="401"):
        asyncio.run(AsyncCalibrant("p", url=unstarted.url, **PATIENT).select(CANDIDATES))
    stranger.outcome("t", correct=True)
    with pytest.raises(CalibrantError, match="401"):
        stranger.flush()
    assert summary(drops) == [("refused", 1)]

    with Calibrant("p", url=unstarted.url, api_key=key, **PATIENT) as client:
        assert not any(client.select(CANDIDATES).fallback for _ in range(2))
        client.outcome("t", correct=True)
    assert client.stats.sent == 1
    turned_away = re.findall(r'_count\{.*"429".*\} (\d+)', unstarted.http.get("/metrics").text)
    assert set(turned_away) == {"1"}


def test_a_parent_and_its_forked_children_each_send_their_own_at_exit(service):
    agent = run_agent(f"""
import multiprocessing, os, sys
client = Calibrant("fork", url="{service.url}", flush_timeout=50)
client.predict("t", "parent", 1)
child = multiprocessing.get_context("fork").Process(target=client.predict, args=("t", "worker", 1))
child.start()
child.join()
client.predict("t", "parent again", 1)
if os.fork() == 0:
    print(client.stats.buffered)
    client.predict("t", "child", 1)
    sys.exit()
os.wait()
""")
    assert agent.stdout == "0\n"
    assert "dropped" not in agent.stderr
    service.expect_grades("fork", "t", [None] * 4)


@pytest.mark.parametrize("start_method", ["fork", "spawn", "forkserver"])
def test_a_child_sends_what_its_threads_queue_after_its_target_returns(service, start_method):
    assert "dropped" not in run_python(LATE_THREADS, start_method, service.url, "50").stderr
    service.expect_grades("late", start_method, [None] * 4)


def test_a_child_reports_what_its_late_threads_could_not_send(black_hole):
    agent = run_python(LATE_THREADS, "fork", black_hole[1], "0.2")
    assert sum(map(int, re.findall(r"dropped (\d+) \(unsent\)", agent.stderr))) == 4


def test_a_hung_service_does_not_hold_the_process(black_hole):
    agent = run_agent(f'Calibrant("p", url="{black_hole[1]}", flush_timeout=0.2).predict("t", "m", 1)')
    assert re.fullmatch(r"calibrant: dropped 1 \(unsent\).*\n", agent.stderr)


def test_one_client_keeps_its_pools_apart(unstarted):
    service = unstarted
    client = Calibrant("prose", url=service.url, digest_key="k", match={"code": "exact"}, **PATIENT)
    assert client.select(CANDIDATES, task_id="u").model == "b"
    assert client.select(CANDIDATES, task_id="u", pool="code").model == "a"
    for pool in (None, "code"):
        client.outcome("u", correct=True, pool=pool)
    service.start()
    service.expect_grades("prose", "u", [None, True, True])
    service.expect_grades("code", "u", [True, None, None])

    service.http.patch("/v1/pools/code?wait=true", json={"minProbability": 0.99}).raise_for_status()
    for pool in (None, "code"):
        client.select(CANDIDATES, task_id="t", pool=pool)
        client.outcome("t", correct_answer="CANBERRA", pool=pool)
    service.expect_grades("prose", "t", [False, True, True])
    service.expect_grades("code", "t", [False, False, False])

    service.stop()
    thresholds = [client.select(CANDIDATES, pool=pool).threshold for pool in (None, "code", "new")]
    assert thresholds == [0, 0.99, None]


def test_digests_fields_and_compares_text_itself(service):
    service.http.patch("/v1/pools/forms?wait=true", json={"byField": True}).raise_for_status()
    service.http.patch("/v1/pools/prose?wait=true", json={"match": "text"}).raise_for_status()
    rules = {"by_field": {"forms": True}, "match": {"prose": "text"}}
    with Calibrant("forms", url=service.url, digest_key="k", **rules, **PATIENT) as client:
        answers = [
            {"to": {"city": "Oslo"}, "n": 1},
            {"to": {"city": "Rome"}, "n": 2},
            {"to": {"city": "oslo"}, "n": 2},
        ]
        choice = client.select(
            [{"model": f"m{n}", "answer": each} for n, each in enumerate(answers)], task_id="t"
        )
        assert (choice.answer, choice.fields["n"].model) == ({"to": {"city": "Oslo"}, "n": 2}, "m1")
        client.outcome("t", wrong_fields=["n"])

        def grades():
            fields = service.http.get("/v1/pools/forms/tasks/t").json().get("fields", [])
            return [[each["correct"] for each in field["predictions"]] for field in fields]

        until(lambda: grades() == [[True, None, True], [None, False, False]])
        sentences = ["I would say Lyon", "Paris is the capital of France", "The capital of France is Paris"]
        candidates = [{"model": f"m{n}", "answer": each} for n, each in enumerate(sentences)]
        assert "Paris" in client.select(candidates, pool="prose").answer
