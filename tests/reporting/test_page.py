import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from senticli.pages import figures
from senticli.pages.elements import Card, Chart, Grid, Quotes, Section, Table, Text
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
        figures.share_intervals(names, {name: [(0.5, 0.4, 0.6)] * len(names) for name in names}),
        figures.intervals(names, {name: [(0.5, 0.4, 0.6)] * len(names) for name in names}),
        figures.heat_map(names, names, cells, [names] * len(names), LOOKS["red"]),
    ]
    return [
        *(Chart(figure, names[0]) for figure in drawn),
        Grid([Card(*names[:3]), Quotes(names[0], [names[:2]], tags=names)]),
        Section(names[1], [Text(names[2]), Table(names, [names], names[3])]),
    ]


def test_markup_stays_text(browse):
    sections = [Section(MARKUP[0], every_block(MARKUP))]
    page = browse(render(MARKUP[1], sections, subtitle=MARKUP[2]))
    assert page.title() == MARKUP[1]
    assert page.locator("main img, main b, main i, main a").count() == 0
    assert page.locator("td").all_text_contents() == MARKUP
    assert page.locator(".chart").nth(2).locator(".legendtext").all_text_contents() == MARKUP


def test_a_saved_chart_stands_alone(browse):
    figure = figures.lines([1, 2], {"甲": [1, 2], "乙": [2, 1]}, x_title="日期", y_title="占比")
    page = browse(render("报告", [Section("趋势", [Chart(figure, MARKUP[0], "未校正")])]))
    page.emulate_media(color_scheme="dark")
    saved = {}
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.click(f"button[value={kind}]")
        assert download.value.suggested_filename.endswith(f".{kind}")
        saved[kind] = download.value.path().read_bytes()
    svg = ElementTree.fromstring(saved["svg"])
    assert {MARKUP[0], "趋势", "甲", "乙", "日期", "占比", "未校正", "报告"} <= set(svg.itertext())
    assert b"fill: rgb(29, 39, 51)" in saved["svg"]  # dark ink, whatever the screen's scheme
    assert saved["png"].startswith(b"\x89PNG")
    assert int.from_bytes(saved["png"][16:20]) == 3 * int(svg.get("width"))


def test_two_groups_show_their_percentages(browse):
    spans = {"a": [(0.25, 0.2, 0.3), (0.6, 0.5, 0.7)], "b": [(0.75, 0.7, 0.8), (0.4, 0.3, 0.5)]}
    stacked = figures.shares(["女", "男"], {"a": [0.25, 0.6], "b": [0.75, 0.4]})
    charts = [Chart(stacked), Chart(figures.share_intervals(["女", "男"], spans))]
    page = browse(render("", [Section("", charts)]), 360)
    for chart in page.locator(".chart").all():
        texts = chart.locator(".trace text:visible").all_text_contents()
        assert texts == ["25%", "60%", "75%", "40%"]
    assert page.locator(".errorbar .xerror").count() == 4


def test_dark_mode_and_auto_dark_are_legible_and_print_is_light(browse):
    page = browse(render("", [Section("", every_block(["a", "b", "c", "d"]))]))

    def shade(selector, name):
        color = page.eval_on_selector(selector, f"(one) => getComputedStyle(one).{name}")
        return lightness("#" + bytes(map(int, re.findall(r"\d+", color)[:3])).hex())

    def show(scheme, media="screen"):
        page.emulate_media(color_scheme=scheme, media=media)
        page.evaluate("new Promise(requestAnimationFrame)")
        inks = [shade("td", "color"), shade(".ytick text", "fill"), shade(".legendtext", "fill")]
        return min(abs(ink - shade("main > section", "backgroundColor")) for ink in inks), inks

    for scheme in ("dark", "light"):
        contrast, inks = show(scheme)
        assert contrast > 60 and (min(inks) > 50) == (scheme == "dark")
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    page.wait_for_selector('.ytick text[style*="fill: rgb(227, 232, 238)"]')  # light ink
    assert max(show("dark", "print")[1]) < 50


def test_missing_numbers_and_half_an_emoji_are_written():
    chart = Chart(figures.lines([1, 2], {"a": np.array([np.nan, 0.5])}))
    page = render("\ud83d", [Section("", [chart, Table(["n"], [[None], [1234]], formats=[","])])])
    assert b'"y": [null, 0.5]' in page.encode()
    assert ">–</td>" in page and ">1,234</td>" in page


def test_a_long_table_says_that_it_is_cut():
    page = render("", [Section("", [Table(["n"], [[n] for n in range(1000)])])])
    assert page.count("</td></tr>") == 400
    assert "first 400 of 1,000 rows" in page
    assert "first 1 of 9,984" in render("", [Section("", [Table(["n"], [[1]], total=9984)])])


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
