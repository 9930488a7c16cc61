import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.model.predictions import SKIP_REASONS
from senticli.text.cleaning import MAX_CHARACTERS, clean, clean_block

PIECES = [
    *"@/#[]<>&;:{}% \0\n\x1f好電L2·\ud83d\u200b😀",
    "//@",
    "http://",
    "转发微博",
    "<a ",
    "{%",
    "全文",
]
posts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ('又是周一<span><img alt=[泪] src="a.png"></span>', "又是周一[泪]"),
        ("<a href='/n/小林'>@小林</a>真不错<br />下次再来", "@ 真不错 下次再来"),
        ('看<a href="x"><span class="surl-text">某人的视频</span></a>', "看"),
        ('<a href="x"><span class="surl-text">#春运#</span></a>挤', "#春运# 挤"),
        ("1<b and c>2 >_< &quot;好&quot;", '1<b and c>2 >_< "好"'),
        ("這部電影ＯＫ，看著不錯！", "这部电影ok,看着不错!"),
        ("Café cafe\u0301", "cafe cafe"),
        ("\u200b好\ufeff\ue627\u00a0 \n吃 ", "好 吃"),
        ("棒👍🏻❤️", "棒👍❤"),
        ("胡说//@小林:太棒了//@a ：同意", "胡说//太棒了//同意"),
        ("//@小林://@小王:太棒了", "太棒了"),
        ("转发微博//@小林:太棒了", "太棒了"),
        ("请大家转发", "请大家转发"),
        ("转发理由:离谱\n原始用户: 小林\n转发内容: 涨价了", "离谱 // 涨价了"),
        ("回复 @小林 :同意", "同意"),
        ("RT @someone: So good", "so good"),
        ("@小林这家店太差了", "@小林这家店太差了"),
        ("@小林这家店太差了O网页链接", "@小林这家店太差了"),
        ("@lin_88这家店真的不行", "@这家店真的不行"),
        ("@小林，这家店不行", "@,这家店不行"),
        ("配送 @某某快递太慢了", "配送 @某某快递太慢了"),
        ("客服 @某某宽带真差劲", "客服 @某某宽带真差劲"),
        ("问一下@某航怎么退票", "问一下@某航怎么退票"),
        ("快来看 @今天也不想上班的小猪", "快来看 @"),
        ("快来看 @一颗小太阳花", "快来看 @"),
        ("被搧了一下", "被扇了一下"),
        ("好看http://t.cn/A6x#电影#", "好看 #电影#"),
        ("好看http://t.cn/A6x,但太长", "好看 ,但太长"),
        ("好看L小林的微博视频展开全文c", "好看"),
        ("好看 ...全文", "好看"),
        ("好看{%#电影#%} {%某人的秒拍视频%}", "好看#电影#"),
        ("#某人[超话]#好看[组图共9张] 原图 2南京·大行宫", "#某人#好看"),
        ("求原图", "求原图"),
    ],
)
def test_what_the_model_reads(written, read):
    assert clean([written]) == [read]


@pytest.mark.parametrize(
    "template",
    ["@{} 太差了", "太差了 @{}", "太差了@{}", "太差了//@{}:好", "回复@{}：太差了", "@{}@{} 太差了"],
)
def test_a_mentions_name_is_never_read(template):
    names = ("小林", "伤心的小猪", "happy_2020", "开心果-A")
    assert len(set(clean([template.replace("{}", name) for name in names]))) == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((text, "empty") for text in ("", "  ", "\u200b", "http://t.cn/x", "@小林 ", "分享图片")),
        *(
            (text, "bare repost")
            for text in ("转发微博", "轉發微博。", "Repost", "//@小林:转发微博")
        ),
        *((text, "other language") for text in ("What a lovely day", "NA", "Привет [1]")),
        *((text, None) for text in ("真不错", "666", "???", "[doge]", "nice 😀", "ok啦")),
        *((text, None) for text in ("YYDS!", "hhhhh", "T_T", "QAQ", "awsl", "u1s1", "zdjd", "OK")),
        *((text, None) for text in ("Lisa yyds", "@小林 xswl", "hahaha", "emmm...", "(ノД`)")),
        *(
            (text, "other language")
            for text in (
                "lol that is so funny",
                "My TV broke",
                "so emo today",
                "très bien",
                "ありがとう",
            )
        ),
    ],
)
def test_why_a_chinese_model_skips(text, reason):
    assert SKIP_REASONS[clean_block([text]).unreadable(chinese=True)[0]] == reason


def test_other_models_read_any_language():
    assert not clean_block(["What a lovely day"]).unreadable(chinese=False).any()


@pytest.mark.parametrize("repeats", [400, 100_000])
def test_a_long_post_keeps_its_start_and_end(repeats):
    short, long = clean(["短", "开头" + "今天排队。" * repeats + "太失望了"])
    assert (short, len(long), long[:2], long[-4:]) == ("短", MAX_CHARACTERS, "开头", "太失望了")


@given(st.lists(posts, max_size=6))
def test_a_post_is_cleaned_alike_in_any_block(texts):
    assert clean(texts) == [clean([text])[0] for text in texts]


@pytest.mark.parametrize(
    "piece", [*PIECES, "<a b=", "@a", "原始用户:", "<span class=surl-text>", "["]
)
def test_floods_of_one_piece_leave_their_neighbors_alone(piece):
    assert clean(["前", piece * 20_000, "后"])[::2] == ["前", "后"]
