import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.text import masked


@pytest.mark.parametrize(
    "detail",
    [
        "138-1234-5678",
        "138 1234 5678",
        "138.1234.5678",
        "86 138 1234 5678",
        "1 3 8 1 2 3 4 5 6 7 8",
        "１３８　１２３４　５６７８",
        "幺三八一二三四五六七八",
        "0371-6666 8888",
        "010) 66668888",
        "410105 19900101 123X",
        "41010519900101123X",
        "6222 0212 3456 7890",
    ],
)
def test_a_personal_number_is_masked_however_it_is_spaced(detail):
    assert masked(f"2025-03-01 {detail}，快") == "2025-03-01 …，快"
    assert masked(f"#求助{detail}#") == "#求助…#"


@pytest.mark.parametrize("cue", ["微信 ", "加VX：", "QQ群", "微信号是", "电话:"])
def test_an_account_is_masked_after_its_cue(cue):
    assert masked(f"{cue}liming_88 谢谢") == f"{cue}… 谢谢"


def test_an_account_is_masked_with_a_cue_that_is_joined_to_it():
    assert masked("加qq12345678 谢谢") == "加… 谢谢"


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-01 10:00",
        "2025-03-01 - 2025-03-09",
        "2019 2020 2021 三年",
        "月薪 10000-20000",
        "1 2 3 4 5 6 7 8 9 10 11",
        "票房 46.55 亿，12,345,678 人",
        "微信又崩了 666 手机 iPhone15",
    ],
)
def test_other_numbers_stay(text):
    assert masked(text) == text


@given(st.text("0123456789０²٣ -().Xx好"))
def test_no_long_number_is_left(text):
    runs = "".join(c if c.isdecimal() else " " for c in masked(text)).split()
    assert max(map(len, runs), default=0) < 9
