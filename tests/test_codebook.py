import pandas as pd
import pytest

from senticli.codebook import Codebook, builtin_codebook, read_codebook
from senticli.errors import SenticliError
from senticli.model.lookup import find_model

ROWS = [
    ("立场", "", "对预制菜进校园的态度"),
    ("立场", "支持", "赞成, 或为其辩护"),
    ("立场", "质疑", '反对，\n或说"不放心"'),
    ("relevant", "1", "About school meals"),
    ("relevant", "0", ""),
]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, encoding="gb18030"),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("header", [("Target", "Class", "Definition"), ("变量", "类别", "定义")])
def test_any_format_and_either_language(tmp_path, suffix, header):
    path = tmp_path / f"codebook.{suffix}"
    WRITERS[suffix](pd.DataFrame(ROWS, columns=header), path)
    book = read_codebook(path)
    assert book.rows() == ROWS
    assert book.targets == {"立场": ["支持", "质疑"], "relevant": ["1", "0"]}
    assert book.descriptions == {"立场": "对预制菜进校园的态度"}


def test_a_blank_target_is_the_one_above_and_numbers_are_classes():
    frame = pd.DataFrame({"target": ["stance", None, None], "class": [1, None, -1]})
    assert read_codebook(frame).definitions == {"stance": {"1": "", "-1": ""}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,meaning\na,b\n", "needs the columns target, class, definition"),
        ("", "needs the columns"),
        ("target,class,definition\n", "has no classes"),
        ("target,class,definition\ns,a,x\n", "fewer than two classes for 's'"),
        ("target,class,definition\ns,a,x\ns,A,y\n", "class 'A' of 's' twice"),
        ("target,class,definition\n,a,x\ns,b,y\n", "no target in its first row"),
        ("target,class,definition\ns,a,for, or with\ns,b,y\n", "more cells than"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    (tmp_path / "book.csv").write_text(content)
    with pytest.raises(SenticliError, match=message):
        read_codebook(tmp_path / "book.csv")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_builtin_one_defines_the_shipped_classes(language):
    book = builtin_codebook(language)
    assert book.targets == find_model("weibo").targets
    assert all(definition for _, _, definition in book.rows())
    assert Codebook.from_rows(book.rows()) == book


def test_letter_case_makes_no_new_target():
    rows = [{"target": "Stance", "class": "favor"}, {"target": "STANCE", "class": "against"}]
    assert read_codebook(rows).targets == {"Stance": ["favor", "against"]}
