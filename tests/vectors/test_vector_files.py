import gzip
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from senticli.errors import SenticliError
from senticli.vectors.files import Vectors, read_vectors, write_vectors

WORDS = ["开心", "[泪]", "12"]
MATRIX = np.array([[0.5, -1, 2e-5], [1, 2, 3], [-0.25, 0, 4]], np.float32)
ROWS = "开心 0.5 -1 2e-05\n[泪] 1 2 3\n12 -0.25 0 4\n"
NAMES = ["v.txt", "v.vec.gz", "v.word.bz2", "v.bin", "v.bin.gz"]


def assert_is_the_sample(vectors):
    assert vectors.words == WORDS
    assert np.array_equal(vectors.matrix, MATRIX)


@pytest.mark.parametrize("name", NAMES)
def test_gensim_reads_our_files_and_we_read_its(tmp_path, name):
    path, binary = tmp_path / name, ".bin" in name
    write_vectors(Vectors(WORDS, MATRIX), path)
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        path, binary=binary
    )
    assert_is_the_sample(Vectors(theirs.index_to_key, theirs.vectors))
    theirs.save_word2vec_format(str(path), binary=binary)
    assert_is_the_sample(read_vectors(path))
    assert [file.name for file in tmp_path.iterdir()] == [name]


@given(
    st.sampled_from(NAMES),
    arrays(np.float32, st.tuples(st.just(3), st.integers(1, 4)), elements=st.integers(-99, 99)),
)
def test_what_is_written_comes_back_exactly(tmp_path_factory, name, matrix):
    path = tmp_path_factory.getbasetemp() / name
    write_vectors(Vectors(["location=new york", "好", "7"], matrix / 7), path)
    vectors = read_vectors(path)
    assert np.array_equal(vectors.matrix, matrix / 7)
    assert vectors.rows(["7", "absent", "location=new york"]).tolist() == [2, -1, 0]


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "3 3\n" + ROWS,
        "8824330 3\n" + ROWS,  # cut with `head`
        "\ufeff3 3\r\n" + ROWS.replace("\n", " \r\n") + "\r\n",
        ROWS.replace(" ", "\t").rstrip(),
        ROWS + "开心 9 9 9\n  7 7 7\n",
    ],
)
def test_public_text_files(tmp_path, text):
    (tmp_path / "v").write_bytes(text.encode())
    assert_is_the_sample(read_vectors(tmp_path / "v"))


def test_only_the_wanted_words_are_kept(tmp_path):
    (tmp_path / "v").write_bytes(f"{ROWS}. . . 7 8 9\n".encode())
    vectors = read_vectors(tmp_path / "v", only=["12", "absent", ". . ."])
    assert vectors.matrix.tolist() == [[-0.25, 0, 4], [7, 8, 9]]
    assert read_vectors(tmp_path / "v", only=[]).matrix.shape == (0, 3)
    assert read_vectors(tmp_path / "v", only=["12"], first=1).words == ["开心", "12"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.txt", b"", "holds no vectors"),
        ("v.kv", pickle.dumps({"a": [1.0]}), "save_word2vec_format"),
        ("posts.jsonl", b'{"text": "a b"}\n', "holds no vectors"),
        ("v.gz", ROWS.encode(), "holds no vectors"),
        ("v.gz", gzip.compress(ROWS.encode())[:-6], "cut short"),
        ("v.txt", ROWS.encode()[:-5], "at vector 3"),
        ("v.txt", b"a 1 2\nb nan 2\n", "at vector 2"),
        ("v.bin", b"2 3\na " + MATRIX[0].tobytes() + b"\nb \0\0", "at vector 2"),
        ("v.txt", b"2 2\na 0,12345 0,54321\nb 0,12345 0,54321\n", "damaged"),
        ("v.txt", ROWS.encode("gbk"), "aren't UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SenticliError, match=cause):
        read_vectors(tmp_path / name)
