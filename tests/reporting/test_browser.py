import pytest

import senticli


@pytest.mark.parametrize(("lang", "width"), [("en", 1280), ("zh", 380)])
def test_every_chart_draws_and_fits(browse, labeled_examples, code, tmp_path, lang, width):
    sheet = code(senticli.sample(labeled_examples, tmp_path / "sheet.xlsx").path)
    result = senticli.report(labeled_examples, checked=sheet, by="week,location", lang=lang)
    page = browse(result.html, width)
    assert page.locator("figure").count() > 20
    assert page.evaluate("document.documentElement.scrollWidth") == width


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
