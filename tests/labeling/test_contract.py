import json
import re
from pathlib import Path

import pytest

from senticli.labeling.meta import read_meta

FIELDS = [
    *("pred_sentiment", "pred_sentiment_confidence", "pred_emotion", "pred_emotion_confidence"),
    "pred_skipped",
]


def names():
    return sorted(path.name for path in Path().iterdir())


def test_the_output_lies_beside_the_input_with_its_meta(label, write, read, posts):
    write("posts.jsonl", posts(10))
    result = label("posts.jsonl")
    assert names() == ["posts.jsonl", "posts.labeled.jsonl", "posts.labeled.jsonl.meta.json"]
    rows = read("posts.labeled.jsonl")
    assert [list(row) for row in rows] == [["id", "text", *FIELDS]] * 10
    assert result.out == ""
    assert "Columns: text, id" in result.err
    assert re.search(r"positive +\d+ +\d+\.\d%", result.err)
    meta = read_meta("posts.labeled.jsonl")
    assert (meta["model"]["name"], meta["prefix"]) == ("weibo-fast", "pred_")
    assert (meta["columns"], meta["counts"]["records"]) == ({"text": "text", "id": "id"}, 10)
    for name, count in meta["counts"]["classes"]["emotion"].items():
        assert count == sum(row["pred_emotion"] == name for row in rows)


def test_json_records_keep_their_own_bytes(label):
    lines = [
        b'{"id":12345678901234567890123,"text":"\\u597d\\ud83d","x":NaN,"y":1.10}',
        b'{ "text" : 666 }',
        *(b'{"text":null}', b'{"text":"NA"}', b"{}", b"{ }"),
    ]
    Path("a.jsonl").write_bytes(b"\r\n".join(lines))
    label("a.jsonl")
    labeled = Path("a.labeled.jsonl").read_bytes().splitlines()
    for line, output in zip(lines, labeled, strict=True):
        assert output.startswith(line[:-1])
        assert list(json.loads(output))[-5:] == FIELDS


def test_posts_that_cannot_be_judged_get_a_reason_and_no_guess(label, write, read):
    texts = ["", "  ", "\u200b", "转发微博", "What a lovely day", "真不错"]
    write("a.jsonl", [{"text": text} for text in texts])
    result = label("a.jsonl", "--probabilities")
    *skipped, judged = read("a.labeled.jsonl")
    reasons = [row.pop("pred_skipped") for row in skipped]
    assert reasons == [*["empty"] * 3, "bare repost", "other language"]
    assert {value for row in skipped for key, value in row.items() if key != "text"} == {None}
    assert (judged["pred_sentiment"], judged["pred_skipped"]) == ("positive", None)
    assert judged["pred_sentiment_p_positive"] == judged["pred_sentiment_confidence"]
    assert "Most posts were skipped" in result.err


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_probabilities_are_plain_decimals(label, write, output):
    write("a.jsonl", [{"text": "太开心了哈哈哈[哈哈]" * n} for n in range(1, 9)])
    label("a.jsonl", "-o", output, "--probabilities")
    numbers = re.findall(r"[ ,](\d[^,}]*)", Path(output).read_text("utf-8"))
    assert len(numbers) == 8 * 11
    assert all(re.fullmatch(r"[01]\.\d{4}", number) for number in numbers)


def test_a_clash_names_prefix_even_when_it_comes_late(label, write, read, posts, small_blocks):
    write("a.jsonl", [*posts(100), {"text": "好", "pred_emotion": "mine"}])
    assert "--prefix" in label("a.jsonl", "--workers", 1, status=1).err
    assert names() == ["a.jsonl"]
    label("a.jsonl", "--prefix", "new_", "--workers", 1)
    assert read("a.labeled.jsonl")[-1]["pred_emotion"] == "mine"


def test_a_broken_line_is_set_aside_byte_for_byte(label, write, read, posts):
    write("a.jsonl", posts(3))
    with Path("a.jsonl").open("ab") as file:
        file.write(b'{"text": "\xff cut\n')
    write("a.jsonl", posts(2, 3), "a")
    assert "line 4" in label("a.jsonl", "--strict", status=1).err
    assert names() == ["a.jsonl"]
    assert "Rejected 1 line" in label("a.jsonl").err
    assert len(read("a.labeled.jsonl")) == 5
    where, cause, line = Path("a.labeled.jsonl.rejects.txt").read_bytes().split(b"\t")
    assert (where, line) == (b"line 4", b'{"text": "\xff cut\n')
    assert b"JSON" in cause
    write("a.jsonl", posts(3))
    label("a.jsonl", "--force")
    assert not Path("a.labeled.jsonl.rejects.txt").exists()


def test_a_file_that_is_mostly_rejects_is_an_error(label):
    Path("a.jsonl").write_text('{"text": "好"}\n' + "{oops\n" * 3, "utf-8")
    assert "Most lines" in label("a.jsonl", status=1).err
    assert names() == ["a.jsonl"]


def test_an_output_is_replaced_only_with_force_and_an_input_never(label, write):
    source, users = write("a.jsonl", [{"user_id": 1, "text": "好"}]), Path("u.csv")
    write(users, [{"user_id": 1, "gender": "f"}])
    before = source.read_bytes()
    Path("out.jsonl").write_text("mine")
    assert "--force" in label("a.jsonl", "-o", "out.jsonl", status=1).err
    assert Path("out.jsonl").read_text() == "mine"
    label("a.jsonl", "-o", "out.jsonl", "--force")
    assert "--force" in label("a.jsonl", "-o", "out.jsonl", status=1).err
    Path("link.jsonl").hardlink_to(source)
    for output in ("a.jsonl", "link.jsonl", users):
        assert "input" in label("a.jsonl", "-o", output, "--force", "--users", users, status=2).err
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["post.jsonl"], 1, "Did you mean posts.jsonl"),
        (["posts.jsonl", "--text-column", "txet"], 2, "Did you mean 'text'"),
        (["posts.jsonl", "--model", "wiebo"], 2, "Did you mean 'weibo'"),
        (["posts.jsonl", "-o", "out.docx"], 2, ".xlsx"),
        (["posts.jsonl", "-o", "."], 2, "folder"),
        (["posts.jsonl", "-o", "nowhere/out.csv"], 1, "no folder"),
        (["posts.jsonl", "-o", "-", "--update"], 2, "--update"),
        (["posts.jsonl", "--workers", "2", "--scheduler", "x"], 2, "--workers"),
    ],
)
def test_mistakes_get_a_short_message_and_leave_nothing(
    label, write, posts, arguments, status, words
):
    write("posts.jsonl", posts(3))
    error = label(*arguments, status=status).err
    assert words in error
    assert len(error.splitlines()) <= 2
    assert names() == ["posts.jsonl"]


def test_a_users_table_reaches_the_model(cli, write, read, attribute_model):
    post = {"text": "今天还行", "time": "2020-05-01 10:00"}
    write("a.jsonl", [{"user_id": 7, **post}, {"user_id": 8, **post}])
    write("b.jsonl", [{"gender": "女", "age": 24, **post}, post])
    write("u.csv", [{"user_id": 7, "gender": "f", "birthday": "1996-04-09 白羊座"}])
    label = ("label", "--model", attribute_model, "--probabilities")
    assert "lacks: age, gender" in cli(*label, "a.jsonl").err
    assert "1 of 2" in cli(*label, "a.jsonl", "--users", "u.csv", "--force").err
    cli(*label, "b.jsonl")
    joined, inline = (
        [row["pred_label_confidence"] for row in read(f"{name}.labeled.jsonl")] for name in "ab"
    )
    assert joined == inline
    assert joined[0] != joined[1]


def test_the_summary_names_attributes_that_a_model_could_use(label, write):
    write("a.csv", [{"正文": "好", "点赞数": 3}])
    assert "could also use: likes" in label("a.csv").err
