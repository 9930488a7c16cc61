"""What the commands send to an LLM, what they keep, and what they say."""

import io
import json
import re
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path
from types import ModuleType

import pandas as pd
import pytest

import senticli
from senticli.codebook import builtin_codebook, read_codebook
from senticli.labeling import read_meta
from senticli.model import coder_model
from senticli.progress import Listener
from senticli.registry import Part, registry

LLM = ("--model", "llm:m", "--codebook", "codebook.csv")


def write(name, texts, **columns):
    Path(name).parent.mkdir(exist_ok=True)
    pd.DataFrame({"text": texts, **columns}).to_csv(name, index=False)


def test_label_from_start_to_end(cli, server, texts):
    write("posts.csv", [*texts, *texts, "", "Well done"])
    server.habit = lambda _, posts: (
        server.error(400, "Content Exists Risk") if texts[1] in posts.values() else None
    )
    said = cli("label", "posts.csv", *LLM, "--probabilities").err
    assert "61, without repeats" in said and "refused 2, empty 1" in said
    paid = sum(texts[1] not in body["messages"][1]["content"] for body in server.requests)
    assert f"Tokens used: {110 * paid:,} ({100 * paid:,} input, {10 * paid} output)" in said
    assert max(Counter(server.answered).values()) == 1

    frame = pd.read_csv("posts.labeled.csv")
    assert frame["pred_立场"].value_counts().to_dict() == {"质疑": 79, "支持": 40}
    assert frame[["pred_立场_confidence", "pred_立场_p_支持"]].isna().all(axis=None)
    meta = read_meta("posts.labeled.csv")
    assert meta["model"]["codebook"] == list(map(list, read_codebook("codebook.csv").rows()))
    assert meta["counts"]["skipped"] == {"empty": 1, "refused": 2}

    assert server.authorization == f"Bearer {server.key}"
    assert server.key not in said
    assert not any(server.key.encode() in path.read_bytes() for path in Path().iterdir())


def test_only_masked_text_and_the_codebook_are_sent(cli, server):
    text = "支持 @王小明 电话13812345678 http://t.cn/abc a@b.com ——山间小鹿"
    secrets = {"id": ["4711"], "user_id": ["90210"], "昵称": ["山间小鹿"], "ip_location": ["云南"]}
    write("posts.csv", [text], **secrets)
    cli("label", "posts.csv", *LLM)
    sent = json.dumps(server.requests, ensure_ascii=False)
    assert "支持 @… 电话…" in sent and "对新规的态度" in sent and "赞成新规" in sent
    for secret in ("4711", "90210", "山间小鹿", "云南", "王小明", "5678", "t.cn", "b.com"):
        assert secret not in sent


def test_the_builtin_codebook_is_the_default(server):
    server.code = lambda text: {"sentiment": "Positive", "emotion": "happiness"}
    (row,) = senticli.load("llm:m").predict("太好了")
    assert (row["pred_sentiment"], row["pred_emotion"]) == ("positive", "happiness")
    assert builtin_codebook().rows()[1][2] in server.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize("address", [None, "", "localhost:8000"])
def test_without_an_address_nothing_is_sent(cli, server, texts, monkeypatch, address):
    monkeypatch.setattr("openai.OpenAI", None)
    monkeypatch.delenv("OPENAI_BASE_URL")
    if address is not None:
        monkeypatch.setenv("OPENAI_BASE_URL", address)
    write("posts.csv", texts)
    assert "OPENAI_BASE_URL" in cli("label", "posts.csv", *LLM, status=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["codebook.csv", "posts.csv"]


def test_a_text_is_paid_once_across_files_and_commands(cli, server, texts):
    write("crawl/a.csv", texts[:40])
    write("crawl/b.csv", texts[20:])
    assert "60, without repeats" in cli("label", "crawl", *LLM).err
    assert "Tokens used: 0" in cli("label", "crawl", *LLM, "--force", "--set", "llm.batch=3").err
    cli("label", "crawl", *LLM, "-o", "crawl/all.jsonl")
    assert sorted(server.answered) == sorted(texts)

    Path("codebook.csv").write_text(
        Path("codebook.csv").read_text("utf-8") + "立场,其他,\n", "utf-8"
    )
    cli("label", "crawl", *LLM, "--force")
    assert len(server.answered) == 2 * len(texts)


def test_a_large_job_needs_consent_before_anything_is_sent(cli, server, texts, monkeypatch):
    monkeypatch.setattr(coder_model, "MOST_UNASKED", 50)
    write("crawl/a.csv", texts[:30])
    write("crawl/b.csv", texts[30:])
    said = cli("label", "crawl", *LLM, status=1).err
    assert "60, without repeats" in said and "--yes" in said and "Tokens used" not in said
    assert not server.requests
    cli("label", "crawl", *LLM, "--yes")

    class Agrees(Listener):
        questions = 0

        def confirm(self, question):
            self.questions += 1
            return True

    listener = Agrees()
    senticli.label(texts, model="llm:m", codebook="codebook.csv", listener=listener)
    assert listener.questions == 1


def test_a_pipe_is_read_once(cli, server, texts, monkeypatch):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(lines))))
    assert len(cli("label", "-", *LLM).out.splitlines()) == len(texts) == len(server.answered)


def test_after_a_kill_only_the_requests_in_flight_are_sent_again(cli, server, texts):
    write("posts.csv", texts)
    hanging, both_hang, release = [], threading.Event(), threading.Event()

    def habit(body, posts):
        with server.lock:
            if not {*posts.values()} & {*texts[30:]}:
                return None
            hanging.append(posts)
            if len(hanging) == 2:
                both_hang.set()
        release.wait()
        return server.error(500, "Too late")

    server.habit = habit
    arguments = ["label", "posts.csv", *LLM, "--set", "llm.batch=5", "--set", "llm.parallel=2"]
    with subprocess.Popen([sys.executable, "-m", "senticli", *arguments]) as process:
        assert both_hang.wait(120)
        process.kill()
    release.set()
    server.habit = lambda *_: None
    assert "30, without repeats" in cli(*arguments).err
    assert sorted(server.answered) == sorted(texts)
    labels = pd.read_csv("posts.labeled.csv")["pred_立场"].tolist()
    assert labels == [server.code(text)["立场"] for text in texts]


def test_a_damaged_file_of_answers_stops_the_run_before_it_pays(cli, server, texts):
    write("posts.csv", texts)
    Path("senticli.answers").write_text("something else" * 20)
    assert "can't be kept in senticli.answers" in cli("label", "posts.csv", *LLM, status=1).err
    assert not server.requests


def test_eval_scores_an_llm(cli, server, texts):
    truth = [server.code(text)["立场"] for text in texts]
    write("coded.csv", texts, 立场=["质疑", *truth[1:]])
    result = cli("eval", "coded.csv", *LLM, "--json")
    card = result.json["targets"]["立场"]
    assert (card["accuracy"], card["ece"]) == (pytest.approx(59 / 60, abs=1e-3), None)
    assert "Tokens used: 330" in result.err
    said = cli("eval", "coded.csv", "--model", "llm:m", "--target", "立场", status=1).err
    assert "with --codebook" in said and len(server.requests) == 3


def test_report_and_sample_never_call_it_and_explain_refuses(cli, server, texts):
    write("posts.csv", texts)
    cli("label", "posts.csv", *LLM)
    server.requests.clear()
    cli("report", "posts.labeled.csv")
    cli("sample", "posts.labeled.csv", "-n", "30")
    assert "can't use llm:m" in cli("explain", "好", "--model", "llm:m", status=2).err
    assert not server.requests


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--codebook", "codebook.csv"], "--codebook goes with the name of an LLM"),
        (["--set", "llm.batch=1"], "--set llm.batch goes with"),
        ([*LLM, "--set", "batch=1"], "llm.batch"),
        ([*LLM, "--scheduler", "tcp://127.0.0.1:1"], "Leave out --scheduler"),
        (["--model", "llm:"], "name for the model"),
    ],
)
def test_options_that_do_not_fit(cli, server, texts, arguments, message):
    write("posts.csv", texts)
    assert message in cli("label", "posts.csv", *arguments, status=2).err


def test_the_manuals_own_coder_works(server, examples, monkeypatch):
    page = (examples.parent / "docs/plugins.md").read_text("utf-8").partition("### Coders")[2]
    plugin = ModuleType("my_plugin")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], vars(plugin))
    monkeypatch.setitem(sys.modules, "my_plugin", plugin)
    parts = [Part("model", spec, "mine", "mine", "1") for spec in plugin.senticli_models()]
    monkeypatch.setattr(registry(), "parts", [*registry().parts, *parts])
    model = senticli.load("named", codebook="codebook.csv")
    assert [row["pred_立场"] for row in model.predict(["我质疑", "", "好"])] == [
        "质疑",
        None,
        "支持",
    ]

    monkeypatch.setattr(plugin.Named, "code", lambda self, texts: iter(()))
    with pytest.raises(senticli.SenticliError, match="without a Coding for every text"):
        model.predict("另一条")
