import re
import shutil
import subprocess

import pytest

import senticli

#: The texts of charts that are cut off at an edge, or that lie on another one.
HIDDEN_LABELS = """() => [...document.querySelectorAll(".chart")].flatMap((chart) => {
  if (chart.closest("details:not([open])")) return [];
  const frame = chart.getBoundingClientRect();
  const texts = [...chart.querySelectorAll("text")].filter((text) => text.textContent);
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const share = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const covers = (a, b) => share(a, b, "left", "right") > 2 && share(a, b, "top", "bottom") > 6;
  const slanted = (text) => Math.abs(text.getCTM().b) > 0.1;  // its box is mostly empty
  return texts.filter((text, at) => share(boxes[at], frame, "left", "right") < boxes[at].width - 2
    || share(boxes[at], frame, "top", "bottom") < boxes[at].height - 4
    || !slanted(text) && boxes.slice(0, at).some((other) => covers(other, boxes[at]))
  ).map((text) => `${chart.ariaLabel}: ${text.textContent}`);
})"""
NO_TABLE_IS_CUT = """() => [...document.querySelectorAll(".scroll")].every((box) =>
  box.scrollWidth <= box.clientWidth + 1)"""


@pytest.fixture(scope="module")
def reports(labeled_examples, code, tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "sheet.xlsx"
    sheet = code(senticli.sample(labeled_examples, path).path)
    return {
        lang: senticli.report(labeled_examples, checked=sheet, by=by, lang=lang).html
        for lang, by in (("en", ()), ("zh", "week,location"))
    }


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_all_is_legible_in_a_window_and_when_it_shrinks_to_a_phones(browse, reports, lang):
    page = browse(reports[lang])
    assert page.locator("figure").count() > 10
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(
            "[...document.querySelectorAll('.chart')].every((c) => c.layout.width == c.clientWidth)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(HIDDEN_LABELS) == []
        page.wait_for_function(NO_TABLE_IS_CUT)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext on PATH")
def test_it_prints_on_a4_as_a_whole_briefing(browse, reports, tmp_path):
    page = browse(reports["en"])
    headings = page.locator("h2, h3, h4").all_text_contents()
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)

    def printed(option):
        command = ["pdftotext", option, tmp_path / "report.pdf", "-"]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode()

    text, boxes = printed("-layout"), printed("-bbox")
    assert re.search(r'<page width="59[45]\.\d+" height="84[12]', boxes)
    words = re.findall(r'yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">\d+%<', boxes)
    assert len(words) > 100  # the charts' percentages
    assert min(float(bottom) - float(top) for top, _, bottom in words) > 8  # points
    assert max(map(float, re.findall(r'xMax="(.*?)"', boxes))) < 595 - 55  # a 2 cm margin
    assert "Emotion, all posts" in text[text.index("Appendix: tables") :]
    for sheet in text.split("\f")[:-1]:
        *_, last, _number = filter(None, map(str.strip, sheet.splitlines()))
        assert last not in headings
    assert page.locator("#appendix").count() == 0


def test_markup_in_a_post_a_column_or_a_class_stays_text(browse):
    text, column = "</script><script>alert(1)</script>好", "<img src=x onerror=alert(2)>"
    target, classes = "pred_<i>t</i>", ["<b>yes</b>", "<svg onload=alert(3)>"]
    records = [
        {"text": text, column: "<u>v</u>", "reposts": 1, "time": f"2025-03-0{day}"}
        | {target: name, f"{target}_confidence": 0.9}
        for day, name in enumerate(classes, 1)
    ]
    page = browse(senticli.report(records, by=column, title=text).html)
    assert page.locator("main :is(img, b, i, u, [onload])").count() == 0
    assert page.title() == text
    assert text in page.locator("blockquote p").all_text_contents()
    assert column in page.locator("h3").all_text_contents()
    assert set(page.locator(".legendtext").all_text_contents()) == set(classes)
    assert "<u>v</u> (2) †" in page.locator(".ytick").all_text_contents()
