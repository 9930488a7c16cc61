"""CSV and its kin, as crawlers, Excel and people write them."""

import gzip
from datetime import date

import pytest

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions

ROWS = [["id", "正文", "点赞数"], ["1", '他说"好",\n真的', "3"], ["2", "難吃; 別去|了", "4"]]
TEXTS = [row[1] for row in ROWS[1:]]


@pytest.mark.parametrize("delimiter", ",\t;|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_separators_line_ends_and_encodings(read, to_csv, delimiter, end, encoding):
    text = end.join(to_csv([row], delimiter=delimiter).removesuffix("\r\n") for row in ROWS)
    table = read("a.csv", text.encode(encoding))
    assert (table.posts.texts, table.posts.attributes["likes"]) == (TEXTS, [3, 4])
    assert table.notes.lines() == []


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "舆情导出\n导出时间,2024-01-01\n\n" + text,
        lambda text: "微博,,\n,,\n" + text + ",,\n\n",
        lambda text: "sep=,\n" + text,
        lambda text: text.replace("\r\n2", "\r\n\ufeff2"),
        lambda text: text.replace("\r\n2", '\r\n\ufeff"id","正文","点赞数"\r\n2'),
        lambda text: text.replace("\r\n", ",\r\n"),
        lambda text: text.replace("正文", " 正文 ").replace("id", "ID"),
        lambda text: text.replace(",", ", ").replace('"", \n', '"",\n'),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_other_ways_to_save_it(read, to_csv, change):
    table = read("a.csv", change(to_csv(ROWS)))
    assert (table.posts.ids, table.posts.texts, table.notes.rejects) == (["1", "2"], TEXTS, [])
    assert table.posts.attributes["likes"] == [3, 4]


def test_big5(read):
    texts = ["這部電影真的太好看了", "今天天氣很好，我們一起去公園散步"]
    assert read("a.csv", "\n".join(["text", *texts]).encode("big5")).posts.texts == texts


def test_encoding_shows_only_after_much_ascii(read):
    table = read("a.csv", ("id,text\n" + f"1,{'a' * 999}\n" * 1100 + "2,天气真好\n").encode("gbk"))
    assert table.posts.texts[-1] == "天气真好"


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_bad_bytes_are_kept_and_counted(save, encoding):
    data = "id,正文\n1,今天天气真好啊\n2,太失望了".encode(encoding) + b"\xff\n"
    export = Export(save("a.csv", data), ReadOptions())
    parsed = export.parser.parse(next(export.blocks()))
    records = parsed.records
    assert parsed.texts() == ["今天天气真好啊", "太失望了\ufffd"]
    assert records.texts[1].encode(encoding, "surrogateescape") == data.splitlines()[-1]
    assert records.counts["undecodable bytes"] == 1


def test_damaged_gbk_among_english_is_not_taken_for_western_text(read):
    rows = "".join(f"{n},今天天气真好,the service was slow and nobody came\n" for n in range(50))
    data = f"id,text,remark\n{rows}".encode("gbk").replace("好".encode("gbk"), b"\xba", 1)
    assert read("a.csv", data).posts.texts[1] == "今天天气真好"


def test_wrong_encoding_is_refused(read):
    with pytest.raises(SenticliError, match="--encoding"):
        read("a.csv", ("正文\n" + "天气真好\n" * 9).encode("gbk"), encoding="utf-8")


@pytest.mark.parametrize("encodings", [("utf-8", "gbk"), ("gbk", "utf-8")])
def test_two_encodings_in_one_file_are_refused(read, encodings):
    parts = [("1,今天的天气真好\n" * 400).encode(encoding) for encoding in encodings]
    with pytest.raises(SenticliError, match="by line 402"):
        read("a.csv", b"id,text\n" + b"".join(parts))


def test_very_large_cell(read):
    text = "好,\n" * 600_000
    assert read("a.csv", [["id", "text"], [1, text], [2, "短"]]).posts.texts == [text, "短"]


@pytest.mark.parametrize("later", ["难吃", '"难吃"', '他说"难吃"啊', '"难\n吃"'])
def test_unclosed_quote_costs_one_line(read, later):
    table = read("a.csv", f'id,text\n1,好\n2,"好吃\n3,一般\n4,{later}\n5,还行\n')
    assert table.posts.ids == ["1", "3", "4", "5"]
    [(line, cause, data)] = table.notes.rejects
    assert (line, data.decode()) == (3, '2,"好吃') and "quote" in cause


def test_two_stray_quotes_are_noticed(read):
    table = read("a.csv", 'id,text\n1,"好吃\n2,一般\n3,难吃"\n')
    assert "unclosed quote" in table.notes.lines()[0]


def test_quotes_that_quote_nothing_are_text(read):
    texts = ['"好吃"是假的', '5" 的屏幕', '"甲"和"乙"', "行\r尾"]
    table = read("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert table.posts.texts == texts


def test_unquoted_commas_in_the_last_column_are_text(read):
    assert read("a.csv", "id,text\n1,好吃,真的\n").posts.texts == ["好吃,真的"]
    assert read("b.csv", "text\n好吃,真的\n").posts.texts == ["好吃,真的"]


@pytest.mark.parametrize(
    "texts",
    [
        ["好吃,真的", "难吃,别去", '"引用'],
        ["赞，评论", "[哈哈]好", "评论"],
        ["[哈哈]好", "{%#话题#%}好"],
        ["What a day", "time, they say, flies", "comment, please", "so long", "and thanks"],
    ],
)
def test_one_post_a_line(read, texts):
    assert read("a.txt", "\r\n".join(texts)).posts.texts == texts


def test_headerless_table(read):
    content = "4266449505766709,0,好累,真的\n4204667851244265,1,加油\n"
    with pytest.raises(SenticliError, match="--text-column 2"):
        read("a.txt", content)
    table = read("a.txt", content, columns=["1"], text_column="2")
    assert (table.posts.texts, table.columns) == (["好累,真的", "加油"], {"1": ["0", "1"]})


HEADER = "id,正文,位置,日期,工具,点赞数,转发数\n"


@pytest.mark.parametrize(
    ("row", "known"),
    [
        ("1,好,杭州,2025-05-01,iPhone,3", ["time", "place", "device", "likes"]),
        ("1,好,杭州,2025-05-01,iPhone,3,4,", ["time", "place", "device", "likes", "reposts"]),
        ("1,好,杭州,2025-05-01,iPhone,1,234,5", ["time", "place", "device"]),
        ("1,好,真的,杭州,2025-05-01,iPhone,3,4", ["time", "device", "likes", "reposts"]),
        ("1,好,2025-05-01,iPhone,3,4", ["time", "device", "likes", "reposts"]),
        ("1,好,杭州,2025-05-01,iPhone,Pro,3,4", ["time", "place", "likes", "reposts"]),
        ("1,好,iPhone,3,4", ["likes", "reposts"]),
    ],
)
def test_row_that_does_not_fit_gives_no_wrong_attribute(read, row, known):
    table = read("a.csv", HEADER + row + "\n")
    right = {
        "time": date(2025, 5, 1),
        "place": "杭州",
        "device": "iPhone",
        "likes": 3,
        "reposts": 4,
    }
    found = {name: values[0] for name, values in table.posts.attributes.items()}
    assert found == {name: right[name] if name in known else None for name in right}
    assert (table.posts.ids, table.notes.counts["misfit rows"]) == (["1"], 1)


def test_shifted_original_post_is_shorter_than_a_header_with_reposts(read):
    header = "id,正文,视频url,位置,日期,点赞数,是否原创,源用户id,源微博正文\n"
    table = read("a.csv", header + "1,好,,,杭州,2025-05-01,3,True\n2,好,,,2025-05-02,4,True\n")
    assert table.posts.attributes["place"] == ["杭州", None]
    assert table.posts.attributes["likes"] == [3, 4]


def test_shifted_rows_are_found_after_padding(read):
    rows = [
        "1,好,,2025-05-01,iPhone,3,4,",
        "2,好,真的,,2025-05-01,iPhone,3,4",
        "3,好,2025-05-01,iPhone,3,4,,",
    ]
    table = read("a.csv", HEADER + "\n".join(rows).replace(",\n", "\n").removesuffix(","))
    assert table.posts.attributes["device"] == ["iPhone"] * 3
    labeled = "text,place,device,column_3,pred_a,pred_skipped\n"
    labeled += "好,杭州,iPhone,,1,\n好,真的,杭州,iPhone,0,\n"
    table = read("b.csv", labeled, columns=["pred_a"])
    assert table.posts.attributes == {"place": ["杭州", None], "device": ["iPhone", None]}
    assert table.columns == {"pred_a": ["1", "0"]}


def test_label_of_a_shifted_row_is_missing(read):
    table = read("a.csv", "text,label\n好,真的,pos\n差,neg,\n行,pos\n", columns=["label"])
    assert table.columns["label"] == [None, "neg", "pos"]


def test_header_of_other_settings(read):
    first = "微博id,微博正文,发布时间,点赞数\nA,好,2020-01-01 10:00,1\n"
    table = read(
        "a.csv", first + "微博id,微博正文,是否原创,发布时间,点赞数\nB,差,True,2020-01-02,2\n"
    )
    assert (table.posts.ids, table.posts.attributes["likes"]) == (["A", "B"], [1, 2])
    with pytest.raises(SenticliError, match="line 3 is the header of another table"):
        read("b.csv", first + "微博id,点赞数,发布时间,微博正文\nB,2,2020-01-02,差\n")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I don’t like it", "cp1252"),
        ("“Très” naïve — déjà vu…", "cp1252"),
        ("“@name: fine”", "cp1252"),
        ("£5 for a café", "cp1252"),
        ("my iPhone好", "gbk"),
        ("這部iPhone真的太好看了，我們都很喜歡", "big5"),
    ],
)
def test_western_and_chinese_encodings_are_told_apart(read, text, encoding):
    assert read("a.csv", f"id,text\n1,{text}\n".encode(encoding)).posts.texts == [text]


@pytest.mark.parametrize("name", ["a.csv", "padded.csv", "a.xlsx"])
def test_cells_before_the_headers_first(read, name):
    header = ["id", "正文", "视频url", "日期", "点赞数", "话题", "@用户"]
    texts = ["真幸福，太棒了", "转发微博", "太失望了，不再来", "好"]
    rows = [
        [f"440000000000000{n}", text, "", "2019-08-10", n, "", ""] for n, text in enumerate(texts)
    ]
    rows = [header, *rows[:2], *(["1234567890", "示例用户", *row] for row in rows[2:])]
    table = read(name, [row + [""] * (9 - len(row)) * (name == "padded.csv") for row in rows])
    assert (table.posts.texts, table.posts.attributes["likes"]) == (texts, [0, 1, 2, 3])


def test_a_text_that_could_be_either_of_two_cells_is_a_reject(read):
    table = read("a.csv", "text,time\n好吃,2024-01-01\n" + "示例用户,难吃,2024-01-01\n" * 3)
    assert table.posts.texts == ["好吃"]
    assert [reject.line for reject in table.notes.rejects] == [3, 4, 5]


def test_an_unquoted_comma_splits_no_text(read):
    table = read("a.csv", "id,text,time\n1,开头还行,后来太差,2024-01-01\n2,好,2024-01-02\n")
    assert table.posts.texts == ["开头还行,后来太差", "好"]


def test_cells_of_very_many_lines(read):
    text = "今天太开心了，真幸福\n" * 110
    table = read("a.csv", [["问题内容", "赞同数", "回答内容"], *[["怎么看？", 1, text]] * 6])
    assert (table.posts.texts, table.mapping["text"]) == ([text] * 6, "回答内容")


def test_a_repeated_header_with_a_cell_filled_in(read):
    table = read(
        "a.csv", "时间,点赞数,关键词,微博内容\n,1,夜,好\n时间,点赞数,夜,微博内容\n,2,夜,差\n"
    )
    assert table.posts.texts == ["好", "差"]


def test_rows_that_stop_early_by_design_are_no_misfits(read):
    header = "id,正文,日期,是否原创,源微博正文,源微博编辑次数\n"
    table = read("a.csv", header + "1,好,2024-01-01,True\n2,差,2024-01-02,False,原文\n")
    assert (table.posts.texts, table.notes.lines()) == (["好", "差"], [])


def test_posts_above_a_header_are_no_titles(read):
    table = read("a.csv", "太失望了，不再来\nid,text,likes\n1,好,2\n")
    assert (table.posts.texts, table.notes.rejects[0].line) == (["好"], 1)
