"""Synthetic posts whose class shows in every way, so that any sort of feature can learn it."""

import random
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

from senticli.datasets import Dataset, Labels
from senticli.posts import Posts

_CLASSES = ["negative", "positive"]
_FILLERS = ("今天", "我们", "这家店", "地铁", "周末", "电影", "天气", "朋友", "晚饭", "学校")
_FEELINGS = (("难过", "失望", "生气", "讨厌", "糟糕"), ("开心", "喜欢", "满意", "高兴", "幸福"))
_ENDINGS = ("？[泪]😭 sad 110 #堵车# @小林 ", "！！[哈哈]")
_ZONE = timezone(timedelta(hours=8))

#: Each attribute's value in either class.
_ATTRIBUTES: dict[str, tuple[Any, Any]] = {
    "age": (19, 52),
    "gender": ("male", "female"),
    "location": ("北京", "广东"),
    "posts": (12, 8000),
    "following": (5, 900),
    "followers": (20, 50_000),
    "time": (datetime(2025, 1, 6, 3, tzinfo=_ZONE), datetime(2025, 6, 14, 15, tzinfo=_ZONE)),
    "place": ("火车站", "西湖"),
    "device": ("iPhone", "HUAWEI Mate 60"),
    "likes": (0, 300),
    "reposts": (0, 40),
    "comments": (1, 90),
}


def toy_task(size: int, seed: int, apart: bool = False) -> Dataset:
    """Return labeled posts. With `apart`, text and attributes each decide a target of their own."""
    draw = random.Random(seed)
    by_text = [row % 2 for row in range(size)]
    by_attributes = [row // 2 % 2 for row in range(size)] if apart else by_text
    texts = [
        "".join(draw.choices(_FILLERS, k=draw.randint(0, 5)))
        + "，".join(draw.choices(_FEELINGS[code], k=2))
        + _ENDINGS[code]
        for code in by_text
    ]
    attributes = {name: [pair[c] for c in by_attributes] for name, pair in _ATTRIBUTES.items()}
    codes = {"text": by_text, "attributes": by_attributes} if apart else {"posts": by_text}
    one_hot = np.eye(2, dtype=np.float32)
    targets = {name: Labels(_CLASSES, one_hot[rows]) for name, rows in codes.items()}
    return Dataset(Posts(texts, attributes), targets)


def unseen_posts() -> Posts:
    """Return posts of very different lengths, some with words that training never shows."""
    posts = toy_task(8, seed=2).posts
    posts.texts[:4] = ["好", "开心", "鲸鱼 zebra 🦓 很难过", "，".join(posts.texts)]
    return posts


def posts_with_gaps() -> Posts:
    """Return posts with empty texts, and with attributes that are missing or new."""
    posts = toy_task(4, seed=3).posts
    posts.texts[:2] = ["", " "]
    for values in posts.attributes.values():
        values[1] = values[2] = None
    posts.attributes["place"][3] = "灯塔"
    posts.attributes["time"][3] = posts.attributes["time"][3].date()
    return posts
