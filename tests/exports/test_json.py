"""JSON lines, arrays, documents and pages."""

import json

import pytest

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions

POSTS = [
    {"id": number, "text": f'第{number}条 "}},{{" \\', "tags": [{"id": 1}]} for number in range(9)
]
TEXTS = [post["text"] for post in POSTS]
LINES = [json.dumps(post, ensure_ascii=False) for post in POSTS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt", "a.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        "\n\ufeff".join(LINES),
        json.dumps(POSTS),
        json.dumps(POSTS, indent=2),
        "[\n" + ",\n".join(LINES) + ",\n]",
        json.dumps(POSTS[:4]) + "\n" + json.dumps(POSTS[4:]),
        "\n".join(json.dumps(post, indent=1) for post in POSTS),
        json.dumps({"ok": 1, "message": "成功", "data": {"list": POSTS, "total": 9}}),
        json.dumps({"tabs": [1, 2], "1月": POSTS[:4], "2月": POSTS[4:]}, indent=1),
        json.dumps({"statuses": POSTS[:4]}) + "\n" + json.dumps({"statuses": POSTS[4:]}),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("large", [False, True])
def test_ways_to_hold_posts(read, request, name, text, large):
    if large and not text.startswith('{\n "id"'):
        request.getfixturevalue("small_blocks")
    table = read(name, text)
    assert (table.posts.texts, table.notes.rejects) == (TEXTS, [])


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text", ['{"text": "誠實乗務的好評"}\n' * 2, '[{"text": "誠實乗務的好評"}]']
)
def test_encodings(read, encoding, text):
    assert set(read("a.json", text.encode(encoding)).posts.texts) == {"誠實乗務的好評"}


@pytest.mark.parametrize("frame", ["{}\n{}\n", "[{},{}]"])
def test_what_python_writes_is_a_record(save, frame):
    odd = '{"text": "好\\ud83d", "score": NaN, "id": 123456789012345678901234567890}'
    export = Export(save("a.json", frame.format(odd, '{"text": "好"}')), ReadOptions())
    parsed = export.parser.parse(next(export.blocks()))
    records = parsed.records
    assert records.lines[0] == odd.encode()
    assert parsed.texts() == ["好\ufffd", "好"]
    assert json.dumps(records.values()[0]) == json.dumps(json.loads(odd))


def test_rejects_have_line_cause_and_bytes(read):
    deep = '{"text":"好","a":' + "[" * 600 + "]" * 600 + "}"
    table = read("a.jsonl", f'[INFO] start\n{LINES[0]}\n\n"text"\r\n{deep}\n{LINES[1]}\n{{"te')
    assert table.posts.texts == TEXTS[:2]
    assert [(line, data) for line, _, data in table.notes.rejects] == [
        (1, b"[INFO] start"),
        (4, b'"text"\r'),
        (5, deep.encode()),
        (7, b'{"te'),
    ]
    assert "500 levels" in table.notes.rejects[2].cause


def test_bad_value_in_an_array_spoils_no_other(read):
    table = read("a.json", f'[\n{LINES[0]},\n{{"text": oops}},\nnull,\n{LINES[1]},\n{{"text": "断')
    assert table.posts.texts == TEXTS[:2]
    assert [reject.line for reject in table.notes.rejects] == [3, 4, 6]


def test_remark_above_an_array(read):
    table = read("a.json", "// exported today\n" + json.dumps(POSTS, indent=1))
    assert (table.posts.texts, [reject.line for reject in table.notes.rejects]) == (TEXTS, [1])


def test_array_of_texts(read):
    assert read("a.json", ["好", "差"]).posts.texts == ["好", "差"]


def test_first_record_is_very_large(read):
    text = "好" * 1_000_000
    content = json.dumps({"text": text}, ensure_ascii=False) + "\n" + LINES[0]
    assert read("a.json", content).posts.texts == [text, TEXTS[0]]


@pytest.mark.parametrize("large", [False, True])
def test_documents_author_is_every_posts(read, request, large):
    if large:
        request.getfixturevalue("small_blocks")
    user = {"id": "7", "gender": "女", "location": "浙江 杭州", "following": 12}
    post = {"id": "A", "content": "好", "location": "西湖", "retweet": {"content": "别人的"}}
    table = read("a.json", {"user": user, "weibo": [post] * 3})
    assert (table.posts.texts, table.posts.authors) == (["好"] * 3, ["7"] * 3)
    first = {name: values[0] for name, values in table.posts.attributes.items()}
    assert first == {"gender": "female", "location": "浙江", "following": 12, "place": "西湖"}


@pytest.mark.parametrize("large", [False, True])
def test_cards(read, request, large):
    if large:
        request.getfixturevalue("small_blocks")

    def card(text):
        post = {"id": "1", "text": text, "source": "", "created_at": "", "attitudes_count": 1}
        return {
            "card_type": 9,
            "title": {"text": "置顶"},
            "mblog": post | {"retweeted_status": post},
        }

    cards = [
        card("甲"),
        {"card_type": 11, "card_group": [{"desc": "更多"}, card("乙")]},
        card("丙"),
    ]
    assert read("a.json", {"data": {"cards": cards}}).posts.texts == ["甲", "乙", "丙"]


def test_pages_of_tweets_are_joined_to_their_authors(read):
    def page(*authors):
        users = [{"id": key, "public_metrics": {"followers_count": int(key)}} for key in authors]
        tweets = [{"id": "1", "text": "hi", "author_id": key} for key in reversed(authors)]
        return {"data": tweets, "includes": {"users": users, "tweets": tweets}}

    for pages, followers in ([page("7", "8"), page("9")], [8, 7, 9]), ([page("7")], [7]):
        assert read("a.jsonl", pages).posts.attributes["followers"] == followers


def test_texts_of_another_kind_are_not_dropped_in_silence(read):
    table = read("a.json", {"posts": POSTS, "replies": [{"content": "好"}]})
    assert [reject.data.decode() for reject in table.notes.rejects] == ['{"content": "好"}']


def test_key_that_appears_late(read, small_blocks):
    table = read("a.jsonl", [*POSTS, {"text": "好", "label": 1}], columns=["label", "absent"])
    assert table.columns == {"label": [None] * 9 + [1]}


def test_key_in_a_last_line_without_its_end(read):
    assert read("a.jsonl", '{"text":"好"}\n{"text":"好","likes":1}').posts.attributes == {
        "likes": [None, 1]
    }


def test_text_under_two_keys(read):
    posts = [{"text": "好"}, {"content": "差"}, {"text": "", "content": "别的"}]
    assert read("a.jsonl", posts).posts.texts == ["好", "差", ""]


def test_no_records_at_all(read):
    with pytest.raises(SenticliError, match="Line 1 is not valid JSON"):
        read("a.jsonl", '{"text": 好}\n{"text": 差}\n')
    with pytest.raises(SenticliError, match="holds no records"):
        read("b.jsonl", "hello\nworld\n")


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_an_attribute_whose_key_first_appears_late(read, save, cli, small_blocks, name):
    late = {"text": "差", "ip_location": "发布于 河北", "user": {"gender": "f"}, "source": "iPad"}
    posts = [{"text": "好"}] * 20 + [late]
    attributes = read(name, posts, map={"device": ""}).posts.attributes
    assert attributes == {"gender": [None] * 20 + ["female"], "location": [None] * 20 + ["河北"]}
    field = cli("inspect", save(name, posts), "--json").json["fields"]["gender"]
    assert (field["column"], field["filled"]) == ("user.gender", 1)


def test_pages_of_every_kind_are_accounted_for(read):
    day = {"created_at": "2024-01-01"}
    pages = [
        {"data": [{"id": 1, "text": "开心"} | day]},
        {"data": [{"id": 2, "full_text": "难过"} | day]},
        {"data": [{"id": 3, "pics": ["a"]} | day]},
        {"data": []},
        {"ok": 0, "errors": [{"title": "rate limit"}]},
    ]
    table = read("a.jsonl", pages)
    assert table.posts.texts == ["开心", "难过", ""]
    assert ([line for line, *_ in table.notes.rejects], table.notes.counts["empty pages"]) == (
        [5],
        1,
    )


@pytest.mark.parametrize("large", [False, True])
def test_many_members_before_the_posts(read, monkeypatch, large):
    if large:
        monkeypatch.setattr("senticli.formats.json_documents._WHOLE", 300)
        monkeypatch.setattr("senticli.formats.json_documents._BLOCK", 300)
    document = {f"key_{letter}": 1 for letter in "abcdefghijklmnop"} | {"list": POSTS}
    assert read("a.json", document).posts.texts == TEXTS


@pytest.mark.parametrize("large", [False, True])
def test_an_object_keyed_by_id(read, request, large):
    if large:
        request.getfixturevalue("small_blocks")
    ids = [f"500{number}" for number in range(9)]
    for post in ({"text": "好"}, "真好，再来"):
        table = read("a.json", dict.fromkeys(ids, post))
        assert (table.posts.ids, len(set(table.posts.texts))) == (ids, 1)
