from itertools import combinations

import numpy as np
import pytest

from senticli.pages import figures
from senticli.pages.elements import Card, Chart, Grid, Quotes, Section, Table, Tags, Text
from senticli.pages.page import render
from senticli.pages.palette import LOOKS, looks

MARKUP = [
    "<img src=x onerror=alert(1)>",
    "</script><b>x</b>",
    '<a href="#x">a</a>',
    "&lt;i&gt; %{x}",
]


def every_block(names):
    series = {name: [1 / len(names)] * len(names) for name in names}
    line = figures.lines(range(len(names)), series, x_title=names[0])
    figures.mark(line, 1, names[1])
    cells = np.full((len(names), len(names)), 0.5)
    drawn = [
        line,
        figures.columns(names, [1] * len(names)),
        figures.shares(names, series),
        figures.intervals(names, {name: [(0.5, 0.4, 0.6)] * len(names) for name in names}),
        figures.heat_map(names, names, cells, [names] * len(names), LOOKS["red"]),
    ]
    return [
        *(Chart(figure, names[0]) for figure in drawn),
        Grid([Card(*names[:3]), Tags(names[0], names), Quotes(names[0], [names[:2]])]),
        Section(names[1], [Text(names[2]), Table(names, [names], names[3])]),
    ]


def test_markup_stays_text(browse):
    sections = [Section(MARKUP[0], every_block(MARKUP))]
    page = browse(render(MARKUP[1], sections, subtitle=MARKUP[2]))
    assert page.title() == MARKUP[1]
    assert page.locator("main img, main b, main i, main a").count() == 0
    assert page.locator("td").all_text_contents() == MARKUP
    assert page.locator(".chart").nth(2).locator(".legendtext").all_text_contents() == MARKUP


def test_a_chart_downloads_as_svg(browse):
    page = browse(
        render("", [Section("", [Chart(figures.lines([1, 2], {"甲": [1, 2], "乙": [2, 1]}))])])
    )
    with page.expect_download() as download:
        page.click("figure button")
    svg = download.value.path().read_text(encoding="utf-8")
    assert download.value.suggested_filename.endswith(".svg")
    assert svg.startswith("<svg") and "乙" in svg


def test_missing_numbers_and_half_an_emoji_are_written():
    chart = Chart(figures.lines([1, 2], {"a": np.array([np.nan, 0.5])}))
    page = render("\ud83d", [Section("", [chart, Table(["n"], [[None], [1234]], formats=[","])])])
    assert b'"y": [null, 0.5]' in page.encode()
    assert ">–</td>" in page and ">1,234</td>" in page


def test_a_long_table_says_that_it_is_cut():
    page = render("", [Section("", [Table(["n"], [[n] for n in range(1000)])])])
    assert page.count("</td></tr>") == 400
    assert "first 400 of 1,000 rows" in page


def lightness(color):
    channels = np.array(list(bytes.fromhex(color[1:]))) / 255
    return 116 * (channels**2.2 @ [0.2126, 0.7152, 0.0722]) ** (1 / 3) - 16


def test_any_two_looks_differ_without_color():
    for one, other in combinations(LOOKS.values(), 2):
        assert one.hatch != other.hatch or abs(lightness(one.fill) - lightness(other.fill)) > 15
        assert one.marker != other.marker


@pytest.mark.parametrize("names", [["negative", "anger", "x"], list("abcdefghij")])
def test_classes_get_looks_of_their_own(names):
    assert len(set(looks(names))) == len(names)
