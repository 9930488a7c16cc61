import os
import shutil
from concurrent.futures import Future
from pathlib import Path

import pandas as pd
import pytest

import senticli
from senticli.exports import ReadOptions
from senticli.labeling.arguments import find_paths
from senticli.labeling.labeler import Labeler, LabelOptions
from senticli.model.lookup import find_model
from senticli.progress import Listener
from senticli.workers import Task, _in_order


def test_a_dataframe_gains_columns_and_keeps_its_own():
    frame = pd.DataFrame({"正文": ["真不错", None], "id": [2**62, 1]}, index=["b", "b"])
    before = frame.copy()
    labeled = senticli.label(frame, probabilities=True)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(labeled[frame.columns], before)
    assert labeled["pred_sentiment"].iloc[0] == "positive"
    assert labeled["pred_sentiment_p_positive"].dtype == float
    assert labeled["pred_skipped"].iloc[1] == "empty"
    assert labeled.filter(like="pred_").iloc[1].isna().sum() == 13
    with pytest.raises(senticli.SenticliError, match="prefix"):
        senticli.label(labeled)


def test_every_way_in_gives_the_commands_labels(posts, write, read, tmp_path):
    records = posts(20)
    summary = senticli.label(write(tmp_path / "a.jsonl", records))
    expected = read(summary.output)
    assert summary.counts.records == 20
    assert senticli.label(iter(records), model=senticli.load("weibo")) == expected
    emotions = [row["pred_emotion"] for row in expected]
    texts = [record["text"] for record in records]
    assert [row["pred_emotion"] for row in senticli.label(texts)] == emotions
    from_series = senticli.label(pd.Series(texts, name="words"))["pred_emotion"]
    assert from_series.fillna("").tolist() == [emotion or "" for emotion in emotions]


def test_workers_label_a_dataframe_alike(posts):
    frame = pd.DataFrame(posts(13_000)).assign(odd=lambda _: [lambda: 0] * 13_000)
    one, two = (senticli.label(frame, model="weibo-fast", workers=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)


def test_nothing_in_gives_nothing_out():
    assert senticli.label([]) == []
    assert "pred_emotion" in senticli.label(pd.DataFrame({"text": []}))


def test_work_in_flight_is_bounded_and_comes_back_in_order():
    class Slow:
        capacity, flying, most = 4, 0, 0

        def submit(self, call):
            self.flying += 1
            self.most = max(self.most, self.flying)
            return Future()

        def result(self, future):
            self.flying -= 1

    pool = Slow()
    tags = [tag for tag, _ in _in_order(pool, (Task(None, None, n) for n in range(50)))]
    assert (tags, pool.most) == (list(range(50)), 4)


def test_a_loaded_model_labels_from_any_working_folder(tmp_path, monkeypatch):
    shutil.copytree(find_model("weibo-fast").folder, tmp_path / "weibo")
    monkeypatch.chdir(tmp_path)
    model, frame = senticli.load("./weibo"), pd.DataFrame({"text": ["真不错"]})
    monkeypatch.chdir(tmp_path.parent)
    expected = senticli.label(frame, model="weibo-fast")
    pd.testing.assert_frame_equal(senticli.label(frame, model=model), expected)


def test_a_list_of_strings_is_texts_unless_all_are_files(posts, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    write(Path("data/a.jsonl"), posts(3))
    for texts in (["data"], ["data", "好"], ["notes.csv"]):
        assert [row["text"] for row in senticli.label(texts)] == texts
    assert [path.name for path in Path("data").iterdir()] == ["a.jsonl"]
    for mixed in (["data/a.jsonl", "好"], ["好", "data/a.jsonl"], ["data/a.jsonl", "data"]):
        with pytest.raises(senticli.SenticliError, match=r"both the file data/a\.jsonl and"):
            senticli.label(mixed)
    assert senticli.label(["data"], "all.csv").counts.records == 3
    assert senticli.label(["data/a.jsonl"]).counts.records == 3
    assert senticli.label([Path("data")], force=True)[0].counts.records == 3


def test_texts_are_not_each_looked_for_on_the_disk(monkeypatch):
    asked = []
    monkeypatch.setattr(os.path, "isfile", asked.append)
    assert find_paths([f"第{n}条 http://t.cn/A{n}" for n in range(1000)], False) is None
    assert len(asked) == 1


def test_a_gpu_gets_one_process_whatever_workers_says():
    tasks = [Task(lambda state: os.getpid(), None, n) for n in range(10)]
    options = LabelOptions("pred_", False, False, False, False, 2, None, "cuda", ReadOptions())
    with Labeler(find_model("weibo-fast"), None, options, Listener()).workers as workers:
        assert {pid for _, pid in workers.map(tasks)} == {os.getpid()}
