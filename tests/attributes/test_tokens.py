import pytest

from senticli.attributes.bands import age_band, follower_band
from senticli.attributes.devices import brand
from senticli.attributes.tokens import attribute_tokens, missing_token
from senticli.attributes.values import parse_cells
from senticli.posts import ATTRIBUTES


@pytest.mark.parametrize(
    ("name", "cell", "token"),
    [
        ("age", "24", "age=18-24"),
        ("gender", "女", "gender=female"),
        ("location", "河北 唐山", "location=河北"),
        ("location", "海外 美国", "location=美国"),
        ("likes", "赞", "likes=0"),
        ("followers", 999, "followers=300-999"),
        ("followers", "1.1亿", "followers=30000000+"),
        ("time", "2020-06-04 23:57", "time=Thu 23h"),
        ("time", "2020-06-04T15:57:00Z", "time=Thu 23h"),
        ("time", "2020-06-04", "time=Thu"),
        ("device", "小明的iPhone客户端", "device=Apple"),
        ("device", "微博视频号", "device=微博视频号"),
        ("place", "南京·大行宫", "place=南京·大行宫"),
    ],
)
def test_a_token_names_its_field(name, cell, token):
    assert attribute_tokens(name, parse_cells(name, [cell])) == [token]


def test_missing_is_a_token_of_each_field():
    assert [attribute_tokens(name, [None])[0] for name in ATTRIBUTES] == [
        missing_token(n) for n in ATTRIBUTES
    ]
    assert len({missing_token(name) for name in ATTRIBUTES}) == 12


def test_any_other_column_has_numbers_in_buckets_and_other_values_as_they_are():
    groups = [[3, "3", 3.0], [4], [1000, "1200.5"], [-1000], [0.6, ".7"], [True, "TRUE"], ["VIP"]]
    found = [set(attribute_tokens("level", parse_cells("level", group))) for group in groups]
    assert all(len(group) == 1 for group in found)
    assert len(set().union(*found)) == len(groups)


def test_brands():
    right = {
        **{"iPhone客户端": "Apple", "小米的iPhone 12": "Apple", "nova 10 Pro 主角影像": "Huawei"},
        **{"HarmonyOS设备": "Huawei", "荣耀V30": "Honor", "Redmi K30": "Xiaomi", "iQOO 9": "vivo"},
        **{"三星android智能手机": "Samsung", "Android": "Android", "微博 weibo.com": "Web"},
        **{"360安全浏览器": "Web", "微博视频号": None, "杨幂超话": None, "华为超话": None},
    }
    assert {device: brand(device) for device in right} == right


def test_bands():
    assert [age_band(age) for age in (17, 18, 59, 60)] == ["0-17", "18-24", "50-59", "60+"]
    assert [follower_band(n) for n in (0, 100, 10**7)] == ["0-99", "100-999", "1000000+"]
