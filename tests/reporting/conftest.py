import json
import random
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pytest

from senticli.cli.app import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def labeled_examples(tmp_path_factory):
    """The synthetic posts as `label` writes them, with OUT.meta.json."""
    path = tmp_path_factory.mktemp("labeled") / "posts.labeled.jsonl"
    main_quietly("label", EXAMPLES / "labeled.jsonl", "-o", path, "--workers", 1)
    return path


def main_quietly(*arguments):
    try:
        main(list(map(str, arguments)))
    except SystemExit as stop:
        assert not stop.code


@pytest.fixture
def post():
    """A labeled record."""

    def make(text="今天天气不错", label="positive", **fields):
        predictions = {"pred_sentiment": label, "pred_sentiment_confidence": label and 0.9}
        return {"text": text, **predictions, "pred_skipped": None if label else "empty", **fields}

    return make


@pytest.fixture
def population(post):
    """Over twenty days, 30% of the posts are negative, but the model finds only two in three."""
    draw, records = random.Random(0), []
    for number in range(2000):
        truth = "negative" if number % 10 < 3 else "positive"
        label = "positive" if number % 10 == 0 else truth
        time = datetime(2025, 3, 1) + timedelta(minutes=draw.randrange(20 * 24 * 60))
        text = f"{''.join(draw.choices('春夏秋冬山水花鸟', k=8))}{'糟糕' * (truth == 'negative')}"
        records.append(post(text, label, id=number, time=str(time)))
    return records


@pytest.fixture
def save(tmp_path):
    def write(records, name="posts.labeled.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture(scope="session")
def code():
    """Fill in a sheet's first target from each text, and let `edit` change the worksheet."""

    def fill(path, coder=lambda text: "negative" if "糟糕" in text else "positive", edit=None):
        workbook = openpyxl.load_workbook(path)
        for _, text, cell, *_ in workbook.active.iter_rows(min_row=2):
            cell.value = coder(text.value)
        if edit:
            edit(workbook.active)
        workbook.save(path)
        return path

    return fill


@pytest.fixture
def tables(tmp_path):
    """Report, and give the rows of each table by its title, with the header first."""
    import senticli

    def read(source, **options):
        path = tmp_path / "tables.xlsx"
        senticli.report(source, tables=path, force=True, **options)
        workbook = openpyxl.load_workbook(path)
        listed = (row for row in workbook.worksheets[0].values if row[0] in workbook)
        return {title: list(workbook[name].values) for name, title in listed}

    return read


@pytest.fixture(scope="module")
def browser():
    """Not per session: playwright holds an event loop, which would get in Dask's way."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def browse(browser, tmp_path):
    """Open HTML offline. Every chart must draw, with no message, dialog or request."""
    context, noise = browser.new_context(offline=True), []

    def open_page(html, width=1280):
        path = tmp_path / "browsed.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, noise.append)
        page.on(
            "request", lambda sent: sent.url.startswith(("file:", "blob:")) or noise.append(sent)
        )
        page.goto(path.as_uri(), timeout=120_000)
        page.wait_for_selector("body[data-drawn]", timeout=120_000)
        drawn = page.locator(".chart:has(.trace, .hm)")
        assert drawn.count() == page.locator("figure").count()
        return page

    yield open_page
    context.close()
    assert not noise
