import subprocess
import sys

CSV = """id,正文,性别,发布时间,label,备注
1,這家店[b]真好\x1b[2J,女,2020-06-04 23:57,正面,
1,转发微博,,昨天 12:25,负面,
2,转发微博,男,2020-06-05,负面,
3
"""


def test_json(cli, save):
    found = cli("inspect", save("a.csv", CSV.encode("gb18030")), "--json").json
    assert (found["format"], found["encoding"]) == ("csv", "gb18030")
    assert (found["records"], found["rejects"]) == (3, 1)
    assert (found["repeated_ids"], found["repeated_texts"]) == (1, 1)
    assert found["fields"]["gender"]["filled"] == 2
    assert found["fields"]["time"] == {
        "column": "发布时间",
        "filled": 2,
        "unparsed": 1,
        "unparsed_examples": ["昨天 12:25"],
    }
    assert found["classes"] == {"label": {"负面": 2, "正面": 1}}
    first, second, _ = found["first"]
    assert first["cleaned"].startswith("这家店") and "gender=female" in first["tokens"]
    assert second["skipped"] and not first["skipped"]


def test_tables(cli, save):
    out = cli("inspect", save("a.csv", CSV)).out
    for part in ("正文", "66.7%", "昨天 12:25", "Skipped line 5", "备注", "这家店[b]真好"):
        assert part in out
    assert "\x1b" not in out


def test_folder_gives_a_list(cli, save):
    save("in/a.csv", CSV)
    save("in/b.csv", "正文\n")
    found = cli("inspect", "in", "--json").json
    assert [file["records"] for file in found] == [3, 0]
    assert "holds no data" in found[1]["notes"][0]


def test_errors(cli, save):
    assert "Did you mean" in cli("inspect", save("a.csv", CSV), "--map", "tim=a", status=2).err
    assert "no column" in cli("inspect", "a.csv", "--target", "lable", status=2).err
    assert "no file" in cli("inspect", "b.csv", status=1).err


def test_only_what_the_input_needs_is_imported(save):
    script = (
        "import sys; from senticli.exports.tables import read_table; read_table(sys.argv[1]);"
        "print(*{'chardet', 'pandas', 'pyarrow', 'python_calamine'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, save("a.csv", CSV)]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b""
