import pickle

import pandas as pd
import pytest

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.opening import open_exports
from senticli.exports.options import ReadOptions
from senticli.exports.tables import read_table


def genders(table):
    return table.posts.attributes["gender"]


def test_last_row_wins_and_keys_match_however_written(read, save):
    users = save("u.csv", "uid,gender\n7,m\nuR6,m\n7\t,f\n,m\n007,m\n")
    posts = [{"text": "好", "uid": key} for key in (7, "7", 7.0, "uR6", None, "9")]
    assert genders(read("a.jsonl", posts, users=users)) == [*["female"] * 3, "male", None, None]


def test_author_is_the_files_name(save, tmp_path):
    users = save("w/all.csv", "用户id,性别\n1234567890,f\n2234567890,m\n")
    for name in ("w/甲/1234567890.csv", "w/乙/2234567890.csv"):
        save(name, "id,bid,正文\n1,a,好\n")
    options = ReadOptions(users=users)
    assert genders(read_table(tmp_path / "w", options)) == ["male", "female"]
    first, second = open_exports(tmp_path / "w", options)
    assert first.users() is second.users()


def test_a_date_in_the_files_name_is_no_author(read):
    assert read("20240101.csv", "text\n好\n").posts.authors == [None]


def test_given_author(read):
    assert read("out.csv", "text\n好\n", author="7").posts.authors == ["7"]


def test_merged_output_keeps_the_authors_of_files(read):
    assert read("all.csv", "正文,source_file\n好,w/甲/123456.csv\n").posts.authors == ["123456"]


def test_join_on_nicknames(read):
    users = pd.DataFrame({"用户id": [1], "昵称": ["小明"], "性别": ["男"]})
    assert genders(read("a.csv", "用户名,博文\n小明,好\n", users=users)) == ["male"]


def test_home_wins_over_ip_region_and_sign_up_is_no_post_time(read, save):
    users = save("u.jsonl", [{"_id": "7", "location": "河北 唐山", "created_at": "2010-07-01"}])
    posts = [{"content": "好", "ip_location": "发布于 北京", "user": {"_id": key}} for key in "78"]
    assert read("a.jsonl", posts, users=users).posts.attributes == {"location": ["河北", None]}
    table = read("a.jsonl", posts, users=users, map={"location": "ip_location"})
    assert table.posts.attributes == {"location": ["北京", "北京"]}


def test_map_and_other_attributes_reach_the_users_table(save):
    users = save("u.csv", "账户,类别,认证\n7,女,蓝V\n")
    options = ReadOptions(users=users, map={"author": "账户", "gender": "类别"})
    table = read_table(save("a.csv", "uid,text\n7,好\n"), options, ["gender", "认证"])
    assert table.posts.attributes == {"gender": ["female"], "认证": ["蓝V"]}


def test_nothing_to_join_on(read, save):
    with pytest.raises(SenticliError, match="--map author=COLUMN"):
        read("a.csv", "text\n好\n", users=save("u.csv", "uid,gender\n7,m\n"))


def test_table_is_compact(save):
    rows = [[10**9 + key, "f", "1990-01-01", "北京", key, key, key] for key in range(20_000)]
    users = save("u.csv", [["uid", "性别", "生日", "所在地", "微博数", "关注数", "粉丝数"], *rows])
    export = Export([{"text": "好", "uid": 1}], ReadOptions(users=users))
    assert len(pickle.dumps(export.users())) < 50 * len(rows)
