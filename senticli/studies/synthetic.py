"""A synthetic corpus with one known effect, for trying the studies without data of one's own."""

import tomllib
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Any

from senticli.datasets import SENTIMENTS

PLANTED = (
    "Planted: about a third of the posts are worded ambiguously, and in those, authors under 30 "
    "mostly mean it negatively and authors of 50 or over positively. So age should help. "
    "Location and the ten other attributes are noise."
)

_VEILED, _TRUE_TO_AGE = 0.36, 0.9
_AGES = {"negative": (18, 29), "neutral": (30, 49), "positive": (50, 68)}
_HOMES = (
    *("北京", "上海", "广东 广州", "广东 深圳", "浙江 杭州", "江苏 南京", "四川 成都", "湖北 武汉"),
    *("山东 青岛", "河南 郑州", "陕西 西安", "辽宁 沈阳", None),
)
_PLACES = ("北京·朝阳公园", "上海·人民广场", "成都·春熙路", "杭州·西湖", *[None] * 12)
_DEVICES = ("iPhone 15", "iPhone客户端", "HUAWEI Mate 60", "小米14", "OPPO Reno11", "微博网页版")


def synthetic_posts(count: int = 1200, seed: int = 0) -> list[dict[str, Any]]:
    """Return records with a text of their own, a `label`, an author and the twelve attributes."""
    phrases = tomllib.loads(files("senticli.studies").joinpath("synthetic.toml").read_text("utf-8"))
    random = Random(seed)
    authors = [_author(random, number) for number in range(count // 2 + 1)]
    records: dict[str, dict[str, Any]] = {}
    while len(records) < count:
        leaning, author = random.choice(authors)
        veiled = random.random() < _VEILED
        label = leaning if veiled and random.random() < _TRUE_TO_AGE else random.choice(SENTIMENTS)
        text = _text(random, phrases, "veiled" if veiled else label)
        post = {"id": f"synthetic-{len(records) + 1:04}", "text": text, "label": label}
        records.setdefault(text, post | author | _circumstances(random) | {"synthetic": True})
    return list(records.values())


def _author(random: Random, number: int) -> tuple[str, dict[str, Any]]:
    leaning = random.choice(SENTIMENTS)
    return leaning, {
        "user": f"author-{number + 1:03}",
        "age": random.randint(*_AGES[leaning]) if random.random() < 0.92 else None,
        "gender": random.choice(("female", "male")),
        "location": random.choice(_HOMES),
        "posts": _count(random, 6, 1.3),
        "following": _count(random, 5.3, 0.8),
        "followers": _count(random, 5.5, 1.8),
    }


def _circumstances(random: Random) -> dict[str, Any]:
    time = datetime(2025, 3, 1) + timedelta(minutes=random.randrange(28 * 24 * 60))
    return {
        "time": f"{time.isoformat()}+08:00",
        "place": random.choice(_PLACES),
        "device": random.choice(_DEVICES),
        "likes": _count(random, 1.5, 1.5),
        "reposts": _count(random, -0.3, 1.4),
        "comments": _count(random, 0.5, 1.2),
    }


def _count(random: Random, center: float, spread: float) -> int:
    return int(random.lognormvariate(center, spread))


def _text(random: Random, phrases: dict[str, Any], tone: str) -> str:
    def sometimes(chance: float, choices: list[str]) -> str:
        return random.choice(choices) if random.random() < chance else ""

    topic = random.choice(phrases["topics"])
    detail = sometimes(0.85, topic[tone]) if tone in topic else sometimes(0.3, topic["neutral"])
    clauses = [
        sometimes(0.75, phrases["openers"]) + random.choice(topic["events"]),
        detail,
        sometimes(0.55 if detail and tone in topic else 1, phrases["closers"][tone]),
    ]
    hashtag = sometimes(0.25, [f"#{name}#" for name in topic["hashtags"]])
    marks = ["。", "！", ""] if tone in ("negative", "positive") else ["。", ""]
    ending = sometimes(0.25, phrases["emoticons"][tone]) or random.choice(marks)
    return hashtag + "，".join(filter(None, clauses)) + ending
