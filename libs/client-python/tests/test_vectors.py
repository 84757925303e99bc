"""The TypeScript package runs the same file."""

import json
from dataclasses import make_dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from calibrant import agreement, field_confidences, stated_confidence, token_confidence
from calibrant._likeness import likeness_rows
from calibrant._match import comparable, digest_of
from calibrant._thresholds import KnownThresholds
from calibrant._vote import local_vote, local_vote_by_field

VECTORS = json.loads((Path(__file__).parents[2] / "client/vectors.json").read_text("utf-8"))


def as_objects(response):
    """As the providers' SDKs give it. vLLM's tables stay dicts, by number."""

    def convert(fields):
        if all(name.isdigit() for name in fields):
            return {int(name): value for name, value in fields.items()}
        return SimpleNamespace(**fields)

    return json.loads(json.dumps(response), object_hook=convert)


@pytest.mark.parametrize(("text", "expected"), VECTORS["stated"])
def test_stated(text, expected):
    assert stated_confidence(text) == expected


@pytest.mark.parametrize(("name", "options", "expected"), VECTORS["token"])
def test_token(name, options, expected):
    response = VECTORS["responses"][name]
    assert token_confidence(response, **options) == pytest.approx(expected)
    assert token_confidence(as_objects(response), **options) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "stated", "token"), VECTORS["results"])
def test_results(name, stated, token, caplog):
    for result in (VECTORS["responses"][name], as_objects(VECTORS["responses"][name])):
        assert stated_confidence(result) == stated
        assert token_confidence(result, answer="B") == pytest.approx(token)
    assert not caplog.records


def test_an_unknown_shape_gives_none_and_one_warning(caplog):
    unknown = {"verdict": "secret"}
    assert (token_confidence(unknown), stated_confidence(unknown)) == (None, None)
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "verdict" in caplog.text and "secret" not in caplog.text


class Place:
    def __init__(self, number):
        self.tags = {number, "x"}


class NotAvailable:
    """Behaves as pandas' NA does."""

    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError("boolean value of NA is ambiguous")


@pytest.mark.parametrize("make", [Place, make_dataclass("Total", ["amount"], repr=False)])
def test_agreement_compares_objects_by_value(make):
    samples = [make(number) for number in (1, 2, 2, 3)]
    assert agreement(samples) == (samples[1], 0.5)


@pytest.mark.parametrize("missing", [float("nan"), NotAvailable()])
def test_agreement_takes_a_missing_value_for_no_answer(missing):
    assert agreement([missing, missing, missing, "B"]) == ("B", 0.25)


@pytest.mark.parametrize(("name", "options", "expected"), VECTORS["fields"])
def test_fields(name, options, expected):
    assert field_confidences(VECTORS["responses"][name], **options) == pytest.approx(expected)


@pytest.mark.parametrize(("samples", "match", "expected"), VECTORS["agreement"])
def test_agreement(samples, match, expected):
    assert agreement(samples, match=match) == (expected and tuple(expected))


@pytest.mark.parametrize("row", VECTORS["digests"])
def test_digests(row):
    answer, match, text, digest = row
    options = VECTORS["digestOptions"]
    assert comparable(answer, match) == text
    assert digest == digest_of(
        answer, match=match, key=options["key"], pool=options["pool"], task_id=options["taskId"]
    )


@pytest.mark.parametrize(("text", "answers"), VECTORS["values"])
def test_values(text, answers):
    assert {comparable(answer, "value") for answer in answers} == {text}


@pytest.mark.parametrize(("candidates", "match", "model"), VECTORS["votes"])
def test_votes(candidates, match, model):
    assert local_vote(candidates, None, match).model == model
    assert local_vote(candidates[::-1], None, match).model == model


@pytest.mark.parametrize("row", VECTORS["fallbacks"], ids=lambda row: row[0])
def test_fallbacks(row):
    _, exchanges, request, threshold, abstained = row
    known = KnownThresholds()
    for earlier, reply in exchanges:
        asked = earlier.get("method"), earlier.get("minProbability")
        known.note(*asked, {"degraded": False, **reply})
    in_force = known.in_force(request.get("method"), request.get("minProbability"))
    choice = local_vote([{"model": "m", "confidence": 0.99}], in_force, "exact")
    assert (choice.threshold, choice.abstained) == (threshold, abstained)


@pytest.mark.parametrize("row", VECTORS["likenesses"] + [[*pair, 0] for pair in VECTORS["differences"]])
def test_likeness(row):
    *answers, percent = row
    assert likeness_rows(answers) == likeness_rows(answers[::-1]) == [[], [percent]]


@pytest.mark.parametrize(("answers", "expected"), VECTORS["fieldVotes"])
def test_field_votes(answers, expected):
    candidates = [{"model": f"m{index}", "answer": answer} for index, answer in enumerate(answers)]
    choice = local_vote_by_field(candidates, 0, "normalized")
    assert (choice.answer, choice.abstained) == (expected, expected is None)
