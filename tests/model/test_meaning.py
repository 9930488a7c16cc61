"""Probes of the cleaner and the shipped models together. No model is trained on them."""

from itertools import pairwise

import pytest

import senticli


@pytest.fixture(scope="module", params=["weibo", "weibo-fast", "weibo-bert"])
def predict(request):
    return senticli.load(request.param).predict


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ('又是周一<span><img alt=[泪] src="a.png"></span>', "negative"),
        ("胡说八道//@小林:这家店太棒了", "negative"),
        ("//@小林:这家店太棒了", "positive"),
        ("@小林这家店太差了", "negative"),
        ("#祝福毕业生#服了，名字都写错", "negative"),
        ("转发微博", None),
        ("这趟旅行我一点也不开心", "negative"),
        ("奶奶走了，听到这首老歌就难过", "negative"),
        ("拆开没有任何毛病，客服也耐心，很满意", "positive"),
        ("地铁三号线明早六点发首班车", "neutral"),
        ("What a lovely day", None),
        *((slang, "positive") for slang in ("yyds", "xswl", "hhhh", "666", "[打call]", "[飞吻R]")),
        *((slang, "negative") for slang in ("tmd", "T_T", "555", "[辣眼睛]")),
        ("服务 @美团外卖太垃圾了", "negative"),
        ("一点都不卡，挑不出毛病", "positive"),
        ("房间很干净，没毛病", "positive"),
        ("我没法不爱这座城市", "positive"),
        ("典中典，又是临时工背锅", "negative"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_sentiment(predict, text, sentiment):
    if predict.__self__.name == "weibo-bert" and text.startswith("胡说八道"):
        pytest.xfail("its model card names this fault")
    assert predict(text)[0]["pred_sentiment"] == sentiment


def test_the_last_words_of_a_long_post_count(predict):
    endings = predict(
        ["今天排队。" * 400 + end for end in ("太失望了", "太开心了")], probabilities=True
    )
    assert endings[0]["pred_sentiment_p_negative"] > endings[1]["pred_sentiment_p_negative"]


def test_grief_is_sadness(predict):
    assert predict("奶奶走了，听到这首老歌就难过")[0]["pred_emotion"] == "sadness"


@pytest.mark.parametrize(
    "pair",
    [
        ("被搧了一巴掌", "被扇了一巴掌"),
        ("這部電影真的太好看了", "这部电影真的太好看了"),
        ("@开心果 还行吧 http://t.cn/happy", "@愤怒的小鸟 还行吧 https://example.org/sad?x=1"),
    ],
)
def test_script_names_and_links_change_nothing(predict, pair):
    first, second = predict(pair)
    assert first == second


def test_sentiment_never_contradicts_emotion(predict, labeled):
    halves = [row["text"][:8] for row in labeled]  # cut off and mixed, many are close calls
    rows = predict([first + second for first, second in pairwise(halves)])
    allowed = {"neutral": "neutral", "happiness": "positive"}
    allowed |= dict.fromkeys(("anger", "sadness", "fear"), "negative")
    judged = [row for row in rows if row["pred_emotion"] in allowed]
    assert len(judged) > 1000
    assert all(allowed[row["pred_emotion"]] == row["pred_sentiment"] for row in judged)
