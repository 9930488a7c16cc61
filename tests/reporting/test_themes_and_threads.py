import gzip
import json
import random
import re
from collections import Counter, defaultdict

import pytest

import senticli
from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.sections.themes import find_themes
from senticli.reporting.statistics.sample_texts import sample_texts

NOUNS = {
    "negative": ["地铁", "车站", "乘客", "票价", "司机", "公交"],
    "positive": ["电影", "导演", "演员", "票房", "剧情", "观众"],
}
SLOGAN = "大家一起来抵制这家黑心公司"


@pytest.fixture
def two_subjects(post):
    draw = random.Random(0)
    return [
        post(f"{'，'.join(draw.sample(NOUNS[label], 4))}，{n}", label, time=f"2025-03-0{day}")
        for day, label in enumerate(NOUNS, 1)
        for n in range(55)
    ]


def test_a_theme_has_its_words_size_shares_and_course(two_subjects, tables):
    header, *rows = tables(two_subjects)["Sentiment by Theme"]
    assert len(rows) == 2
    for name, posts, *shares in rows:
        label = header[2 + shares.index(1)]
        assert posts == 55 and set(name.split()[1:]) <= set(NOUNS[label])
    html = senticli.report(two_subjects).html
    assert "Themes over time" in html and "The largest themes" in html


def test_few_posts_have_no_themes_and_no_sample_is_called_random(two_subjects):
    assert "<h2>Themes" not in senticli.report(two_subjects[:60]).html
    assert "随机抽取" not in senticli.report(two_subjects, lang="zh").html


def test_themes_recover_real_topics(shared):
    topics = ["The Wandering Earth film", "Didi ride-hailing", "COVID vaccine development"]
    topics += ["illness and autism notes", "waste sorting", "phones"]
    posts = defaultdict(list)
    with gzip.open(shared / "data/recent/train.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            posts[row["topic"]].append(LabeledPost(0, row["text"], None, None, {}, row, {}))
    sample = [post for topic in topics for post in posts[topic][:500]]
    found = set()
    for theme in find_themes(sample_texts(sample), seed=0):
        ((topic, count),) = Counter(post.labels["topic"] for post in theme.posts).most_common(1)
        if count >= max(100, 0.7 * len(theme.posts)):
            found.add(topic)
    assert len(found) >= 5


@pytest.fixture
def discussion(post, save):
    """Eight threads of 38 down to 31 comments, the later ones more negative, and one's post."""
    comments = [
        post(
            f"评论{thread}之{n}",
            "negative" if n < 4 * thread else "positive",
            comment_id=f"c{thread}-{n}",
            note_id=f"note{thread}",
            user_id=f"u{n}",
            like_count=n,
        )
        for thread in range(8)
        for n in range(38 - thread)
    ]
    own = post("王小明的新店开业了，电话 138 1234 5678", id="note0", nickname="王小明", user_id="w")
    return [save(comments, "comments.labeled.jsonl"), save([own], "posts.labeled.jsonl")]


def test_threads_are_ranked_by_size_and_by_share(discussion, tables):
    found = tables(discussion, by="note_id")
    header, first, second, *_ = found["The largest threads"]
    assert header[:5] == ("Thread", "Comments", "Authors", "negative", "positive")
    assert first[:5] == ("1. …的新店开业了，电话 …", 38, 38, 0, 1)
    assert second[:2] == ("2. [comment] 评论1之36", 37)
    ranked = next(rows for title, rows in found.items() if "the most and the least" in title)
    assert [row[0][0] for row in ranked[1:]] == list("876321")
    kinds = found["Sentiment by Kind"][1:]
    assert [row[:2] for row in kinds] == [("Posts", 1), ("Comments", 276)]
    assert "note0" not in str(found)


def test_a_thread_with_enough_coded_comments_is_corrected(population, save, code, tables, tmp_path):
    for record in population:
        record["note_id"] = "large" if record["id"] >= 20 else "small"
    path = save(population)
    sheet = code(senticli.sample(path, tmp_path / "sheet.xlsx").path)
    found = tables(path, checked=sheet)
    _, negative, _ = found["Sentiment by Thread (corrected)"]
    *_, low, high, raw = negative
    assert raw == pytest.approx(0.2) and raw < low < 0.3 < high
    assert "The largest threads (raw)" in found


def test_too_many_threads_keep_the_largest(discussion, tables, monkeypatch):
    monkeypatch.setattr("senticli.reporting.sections.threads._MOST_THREADS", 4)
    assert [row[1] for row in tables(discussion)["The largest threads"][1:]] == [38, 37, 36]


def test_copies_are_listed_with_their_share_of_all_posts(post, tables, monkeypatch):
    monkeypatch.setattr("senticli.reporting.findings._SAMPLE", 50)
    monkeypatch.setattr("senticli.reporting.statistics.ledger._MOST_ROWS", 30)
    texts = [f"{SLOGAN} @朋友{n} http://t.cn/{n}" for n in range(40)] + ["哈哈哈[笑哭]"] * 30
    texts += [f"各说各的话{n}" for n in range(30)]
    records = [
        post(text, id=n, user_id=f"u{n % 4}", time=f"2025-03-0{1 + n % 2}")
        for n, text in enumerate(texts)
    ]
    _, (text, *rest) = tables(records)["Copied texts"]
    assert text == f"{SLOGAN} @…"
    assert rest == ["positive", "2025-03-01 to 2025-03-02", 40, 4, 0.4]
    assert "At least 40% of the posts are copies" in senticli.report(records).html


def test_personal_details_reach_no_part_of_a_report(post, save, tables, two_subjects):
    details = "#赵六六的日常# #求助13912345678# 赵六六的电话 139-1234-5678，微信 zhao_66"
    for number, record in enumerate(two_subjects):
        record["text"] = f"{details} {SLOGAN if number % 9 == 0 else record['text']}"
        record |= {"用户名": "赵六六", "转发数": number, "id": number, "note_id": f"n{number % 3}"}
    path = save(two_subjects)
    html = senticli.report(path).html
    shown = html[: html.index("</main>")].encode("ascii", "backslashreplace").decode()
    shown += ascii(tables(path))
    assert ascii("的日常")[1:-1] in shown
    assert not re.search(r"\\u8d75|1234-?5678|zhao", shown)
