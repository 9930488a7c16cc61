"""`train --teacher`, with an LLM and with a shipped model."""

import json
from pathlib import Path

import pandas as pd
import pytest

import senticli
from senticli.exports import ReadOptions
from senticli.progress import Listener
from senticli.training.teaching import Lesson

TEACHER = ("--teacher", "llm:m", "--codebook", "codebook.csv")
LABELS = Path("student.teacher.labeled.csv")


def teach(posts, size, seed=0, force=True):
    teacher = senticli.load("llm:m", codebook="codebook.csv")
    lesson = Lesson(teacher, (), size, seed, Path("student"), force, False)
    return lesson.teach(posts, ReadOptions(), ["likes"], Listener())


def test_an_llm_teaches_a_student(cli, server, labeled):
    with Path("codebook.csv").open("a", encoding="utf-8") as codebook:
        codebook.write("立场,无关,No post gets this class\n")
    endings = ["，支持", "，不放心"]
    texts = [post["text"] + endings[n % 2] for n, post in enumerate(labeled[:300])]
    pd.DataFrame({"text": [*texts, *texts, "转发微博"]}).to_csv("posts.csv", index=False)
    refused = []

    def habit(body, posts):
        refused.extend([] if refused else [posts["1"]])
        return server.error(400, "Content Exists Risk") if refused[0] in posts.values() else None

    server.habit = habit
    arguments = ["-n", 200, "--set", "llm.batch=50", "-o", "student"]
    said = cli("train", "posts.csv", *TEACHER, *arguments).err
    assert "Drew 200 distinct posts of 601" in said and "refused 1" in said
    assert "Agreement with the teacher" in said and "Tokens used" in said
    assert len(set(server.answered)) == len(server.answered) == 199

    kept = pd.read_csv(LABELS).dropna(subset="pred_立场")
    assert kept["pred_立场"].tolist() == [server.code(text)["立场"] for text in kept["text"]]
    provenance = json.loads(Path("student/model.json").read_text("utf-8"))["provenance"]
    assert (provenance["teacher"], provenance["posts"]) == ("llm:m", 199)
    student = senticli.load("student")
    assert student.targets == {"立场": ["支持", "质疑", "无关"]}
    fresh = [text for text in texts if text not in set(kept["text"])]
    answers = [row["pred_立场"] for row in student.predict(fresh)]
    assert sum(a == server.code(t)["立场"] for a, t in zip(answers, fresh, strict=True)) > 90


def test_a_larger_draw_includes_a_smaller_one_in_any_order_of_the_posts(server, texts):
    few, more = teach(texts, 20), teach(texts[::-1] * 2, 40)
    assert few.posts.texts == more.posts.texts[:20]
    assert len(server.answered) == len(set(more.posts.texts)) == 40
    assert teach(texts, 20, seed=1).posts.texts != few.posts.texts
    assert sorted(teach(texts, 3000).posts.texts) == sorted(texts)


def test_the_labels_are_safe_in_a_spreadsheet_and_are_not_replaced_unasked(server, texts):
    posts = [{"text": f"={text}", "likes": 7, "昵称": "山间小鹿"} for text in texts]
    teach(posts, 20)
    kept = pd.read_csv(LABELS)
    assert kept["text"].str.startswith("'=").all() and set(kept["likes"]) == {7}
    teach(posts, 20, force=False)  # as after a kill
    with pytest.raises(senticli.SenticliError, match="holds other labels"):
        teach(posts, 30, force=False)


def test_any_model_can_teach_one_of_its_targets(labeled, tmp_path):
    texts = [post["text"] for post in labeled]
    output = tmp_path / "student"
    student = senticli.train(texts, output, teacher="weibo-fast", target="sentiment", n=60)
    assert student.targets == {"sentiment": ["negative", "neutral", "positive"]}
    kept = pd.read_csv(tmp_path / LABELS)
    assert kept.filter(like="pred_sentiment_p_").sum(axis=1).between(0.99, 1.01).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--codebook", "codebook.csv"], "go with --teacher"),
        ([*TEACHER, "--target", "mood"], "no target of the teacher named 'mood'"),
        ([*TEACHER, "--validation", "posts.csv"], "leave them out with --teacher"),
        ([*TEACHER, "--set", "lm.batch=5"], "no part of this model named 'lm'"),
    ],
)
def test_mistakes_are_found_before_anything_is_sent(cli, server, texts, arguments, message):
    pd.DataFrame({"text": texts}).to_csv("posts.csv", index=False)
    assert message in cli("train", "posts.csv", "-o", "student", *arguments, status=2).err
    assert not server.requests
