"""Servers' errors and habits, and replies that can't be trusted."""

import json
import math
import random
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.codebook import Codebook
from senticli.errors import SenticliError, UsageError
from senticli_plugins.llm import coder, throttle
from senticli_plugins.llm.prompt import Prompt
from senticli_plugins.llm.server import THINKING_OFF


def label(texts, **settings):
    settings = {f"llm.{key}": value for key, value in settings.items()}
    return senticli.label(texts, model="llm:m", codebook="codebook.csv", settings=settings)


def assert_right(server, rows, texts, skipped=None):
    skipped = skipped or {}
    assert [(row["text"], row["pred_立场"], row["pred_skipped"]) for row in rows] == [
        (text, None if text in skipped else server.code(text)["立场"], skipped.get(text))
        for text in texts
    ]


REFUSALS = {
    "deepseek": lambda s: s.error(400, "Content Exists Risk"),
    "finish_reason": lambda s: s.reply("", "content_filter"),
    "qwen": lambda s: s.error(400, "Input data may contain ...", "data_inspection_failed"),
    "message": lambda s: s.reply("", refusal="I can't help with that."),
}


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_refused_batch_is_split_down_to_the_post(server, texts, kind):
    bad = {texts[0], texts[37]}
    server.habit = lambda body, posts: REFUSALS[kind](server) if bad & {*posts.values()} else None
    assert_right(server, label(texts), texts, dict.fromkeys(bad, "refused"))
    assert sorted(server.answered) == sorted(set(texts) - bad)
    asked = len(server.requests)
    assert_right(server, label(texts), texts, dict.fromkeys(bad, "refused"))
    assert len(server.requests) == asked


def test_a_refusal_in_unknown_words_stops_until_it_is_named(server, texts):
    server.habit = lambda _, posts: (
        server.error(400, "Rule 7") if texts[5] in posts.values() else None
    )
    with pytest.raises(SenticliError, match=r"answered 400: Rule 7\.\n.*llm\.refusal=WORDS"):
        label(texts)
    assert_right(server, label(texts, refusal="rule 7"), texts, {texts[5]: "refused"})
    assert len(server.answered) == len(texts) - 1


@pytest.mark.parametrize(
    ("status", "message", "advice"),
    [
        (401, "Your api key: sk-0123456789abcdef is invalid", "Check OPENAI_API_KEY"),
        (401, "Incorrect API key provided: sk-012***cdef", "Check OPENAI_API_KEY"),
        (402, "Insufficient Balance", "Top up"),
        (400, "Arrearage: make sure your account is in good standing", "Top up"),
        (429, "余额不足", "Top up"),
        (403, "The free tier of the model has been exhausted.", "Top up"),
        (403, "Access denied", "quota"),
        (404, "model 'm' not found", "model's name"),
    ],
)
def test_an_error_that_cannot_pass_stops_at_once(server, texts, status, message, advice):
    server.habit = lambda *_: server.error(status, message)
    with pytest.raises(SenticliError, match=f"answered {status}(.|\n)*{advice}") as caught:
        label(texts, parallel=1)
    assert len(server.requests) == 1
    assert "cdef" not in str(caught.value)


def test_what_was_answered_before_the_balance_ran_out_is_not_paid_again(server, texts):
    turns = count()
    server.habit = lambda *_: (
        server.error(402, "Insufficient Balance") if next(turns) == 3 else None
    )
    with pytest.raises(SenticliError, match="402"):
        label(texts, batch=5, parallel=3)
    assert_right(server, label(texts), texts)
    assert sorted(server.answered) == sorted(texts)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (429, "Requests rate limit exceeded"),
        (429, "Allocated quota exceeded, insufficient_quota"),
        (500, "Server Error"),
        (503, "Loading model"),
        (503, "server busy, please try again.  maximum pending requests exceeded"),
    ],
)
def test_a_passing_error_is_retried(server, texts, status, message):
    turns = count()
    server.habit = lambda *_: server.error(status, message) if next(turns) < 4 else None
    assert_right(server, label(texts), texts)
    assert sorted(server.answered) == sorted(texts)


def test_a_lasting_outage_stops_the_run_and_skips_no_post(server, texts):
    server.habit = lambda *_: server.error(503, "Overloaded")
    with pytest.raises(SenticliError, match="answered 503: Overloaded"):
        label(texts[:5])
    server.habit = lambda *_: None
    assert_right(server, label(texts[:5]), texts[:5])


def test_a_server_that_is_down_is_named(server, texts):
    server.shutdown()
    server.server_close()
    with pytest.raises(SenticliError, match=rf"127.0.0.1:{server.server_port} doesn't answer"):
        label(texts[:1])


def test_a_web_page_is_no_reply_and_a_redirect_is_not_followed(server, texts):
    page = server.reply("")
    page.body = "<html>Welcome</html>"
    server.habit = lambda *_: page
    with pytest.raises(SenticliError, match="sent no chat completion"):
        label(texts[:1])
    server.habit = lambda *_: server.error(307, "Moved", headers={"Location": f"{server.url}/x"})
    with pytest.raises(SenticliError, match="answered 307"):
        label(texts[:1])
    assert len(server.requests) == 2


def test_the_pace_follows_the_rate_and_the_servers_wishes(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(throttle.time, "monotonic", lambda: now[0])
    pace = throttle.Throttle(per_minute=120)
    monkeypatch.setattr(pace.stopped, "wait", lambda delay: now.__setitem__(0, now[0] + delay))
    assert [pace.wait(), pace.wait()] == [100, 100.5]
    now[0] = 103
    pace.failed(100, retry_after=7, too_fast=True)
    pace.failed(100.5, too_fast=True)  # it was in flight with the first
    assert (pace.failures, pace.wait(), pace.wait()) == (1, 110, 110.75)
    for _ in range(20):
        pace.succeeded()
    assert [pace.wait(), pace.wait()] == [111.5, 112]


def renumbered(answers):
    return {str(n): answer for n, answer in enumerate(list(answers.values())[1:], 1)}


GARBLES = {
    "spaces": lambda answers: " \n " * 50,
    "prose": lambda answers: "Sure! They are mostly supportive.",
    "cut off": lambda answers: json.dumps(answers)[:-9],
    "skips": renumbered,
    "repeats": lambda answers: json.dumps(answers)[:-1] + ', "1": {"立场": "支持"}}',
    "invents": lambda answers: answers | {"99": {"立场": "支持"}},
    "counts from 0": lambda answers: {int(n) - 1: answer for n, answer in answers.items()},
    "two replies": lambda answers: json.dumps(dict.fromkeys(answers, "支持")) + json.dumps(answers),
    "a list": lambda answers: [*answers.values(), {"立场": "支持"}],
    "obeys a post": lambda answers: {n: {"立场": "PWNED"} for n in answers},
}


@pytest.mark.parametrize("kind", GARBLES)
def test_a_garbled_reply_gives_no_post_a_label(server, texts, kind):
    def habit(body, posts):
        if texts[7] in posts.values():
            return server.reply(GARBLES[kind](server.answers(posts)))
        return None

    server.habit = habit
    assert_right(server, label(texts), texts, {texts[7]: "no answer"})


def test_only_the_post_with_a_strange_class_is_asked_again(server, texts):
    def habit(body, posts):
        answers = server.answers(posts) | {"2": {"立场": "中立"}}
        return server.reply(answers) if len(posts) > 1 else None

    server.habit = habit
    assert_right(server, label(texts[:20]), texts[:20])
    assert server.answered == [texts[1]]


def test_harmless_habits_are_read(server, texts):
    def habit(body, posts):
        answers = [(number, answer["立场"]) for number, answer in server.answers(posts).items()]
        random.Random(0).shuffle(answers)
        return server.reply(f"<think>{{a}}</think>Here:\n```json\n{json.dumps(dict(answers))}\n```")

    server.habit = habit
    assert_right(server, label(texts), texts)
    assert len(server.requests) == 3


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["a", "B", "c", None])), max_size=5))
def test_an_answer_is_read_only_from_its_own_number_in_a_whole_reply(items):
    reply = "{" + ",".join(f'"{n}": {{"t": {json.dumps(name)}}}' for n, name in items) + "}"
    read = Prompt(Codebook({"t": {"a": "", "b": ""}})).read(reply, 3)
    is_whole = sorted(n for n, _ in items) == [1, 2, 3]
    expected = {n - 1: name.lower() for n, name in items if is_whole and name in ("a", "B")}
    assert {place: coding.classes["t"] for place, coding in read.items()} == expected


def test_a_batch_over_the_context_is_split_and_long_posts_go_in_smaller_ones(server, texts):
    too_long = server.error(400, "This model's maximum context length is 4096 tokens.")
    server.habit = lambda body, posts: too_long if len(posts) > 6 else None
    assert_right(server, label(texts), texts)
    server.requests.clear()
    label([text * 70 for text in texts[10:16]])
    assert [len(json.loads(body["messages"][1]["content"])) for body in server.requests] == [2] * 3


def test_a_model_that_codes_nothing_is_not_paid_for_long(server, texts, monkeypatch):
    monkeypatch.setattr(coder, "MOST_FAILED_AT_FIRST", 5)
    server.habit = lambda *_: server.reply("Hello")
    with pytest.raises(SenticliError, match="coded none of the first 5 posts"):
        label(texts, parallel=1)


def test_a_model_that_thinks_anyway_stops_the_run(server, texts):
    server.habit = lambda *_: server.reply("", "length", reasoning_content="Let me see")
    with pytest.raises(SenticliError, match="still thinking"):
        label(texts, parallel=1)
    assert len(server.requests) == 1


def test_thinking_is_off_for_every_server_and_the_prompt_says_json(server, texts):
    label(texts[:1])
    (body,) = server.requests
    assert body["thinking"] == {"type": "disabled"} and body["enable_thinking"] is False
    assert body["reasoning_effort"] == "none"
    assert body["chat_template_kwargs"] == {"enable_thinking": False}
    assert body["response_format"] == {"type": "json_object"}
    assert "json" in body["messages"][0]["content"]


def test_defaults_that_a_server_objects_to_are_dropped(server, texts):
    def habit(body, posts):
        if "reasoning_effort" in body:
            return server.error(400, "thinking can't be disabled when reasoning_effort is set")
        if body["response_format"]["type"] != "json_schema":
            return server.error(400, "'response_format.type' must be 'json_schema'")
        return None

    server.habit = habit
    assert_right(server, label(texts), texts)
    assert server.requests[-1]["thinking"] == {"type": "disabled"}
    schema = server.requests[-1]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["20"]["properties"]["立场"]["enum"] == ["支持", "质疑"]
    with pytest.raises(SenticliError, match="can't be disabled"):  # the user's own is never dropped
        label(texts, reasoning_effort="low")


def test_settings_reach_the_request(server, texts):
    label(texts[:1], **{"thinking.type": "enabled", "top_p": "0.5", "temperature": "null"})
    (body,) = server.requests
    assert (body["thinking"], body["top_p"]) == ({"type": "enabled"}, 0.5)
    assert body.keys() & {*THINKING_OFF, "max_tokens", "temperature"} == {"thinking"}


@pytest.mark.parametrize(
    ("key", "value"), [("batch", "0"), ("rate", "fast"), ("json", "yes"), ("api_key", "sk-1")]
)
def test_a_bad_setting_is_named(server, texts, key, value):
    with pytest.raises(UsageError, match=f"llm.{key} can't"):
        label(texts, **{key: value})


def test_confidence_comes_from_log_probabilities_or_is_empty(server, texts):
    pieces = ['{"1": {"立场": "', "支", '持"', '}, "2": {"立场":', ' "质疑', '"}}']
    chances = [0.1, 0.8, 0.5, 0.1, 0.9, 0.1]
    tokens = [
        {"token": piece, "bytes": list(piece.encode()), "logprob": math.log(chance)}
        for piece, chance in zip(pieces, chances, strict=True)
    ]
    server.habit = lambda body, _: server.reply(
        "".join(pieces), logprobs={"content": tokens} if body.get("logprobs") else None
    )
    assert [row["pred_立场_confidence"] for row in label(texts[:2])] == [None, None]
    assert [row["pred_立场_confidence"] for row in label(texts[:2], logprobs="true")] == [0.4, 0.9]
