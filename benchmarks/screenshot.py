"""Take the READMEs' pictures of a report on synthetic posts, in which a turn is planted.

    python benchmarks/screenshot.py docs/images

It needs playwright, Chromium and a Chinese font.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from playwright.sync_api import sync_playwright

import senticli
from senticli.studies.synthetic import synthetic_posts

#: Language -> the picture's name and the report's title.
PICTURES = {
    "en": ("report.png", "A report on synthetic posts"),
    "zh": ("report.zh-CN.png", "舆情报告示例（合成数据）"),
}
TURN = "2025-03-17"
WIDTH = 1180
#: The picture has the findings and, from "Over time", the shares but not the volume.
HIDDEN = "section:not(#section-1, #section-3), #section-3 > figure:first-of-type"
SHARES = "#section-3 > figure:nth-of-type(2)"


def posts_with_a_turn() -> list[dict[str, Any]]:
    """Return synthetic posts, with most negative ones left out before the turn."""
    random = Random(0)
    return [
        post
        for post in synthetic_posts(9000)
        if post["time"] >= TURN or post["label"] != "negative" or random.random() < 0.3
    ]


def photograph(page: Path, picture: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": WIDTH, "height": 1600})
        tab.goto(page.as_uri())
        tab.add_style_tag(content=f"{HIDDEN} {{ display: none }}")
        tab.wait_for_selector("body[data-drawn]")
        chart = tab.locator(SHARES).bounding_box()
        bottom = chart["y"] + chart["height"]
        tab.screenshot(path=picture, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})


def main(folder: Path) -> None:
    labeled = senticli.label(posts_with_a_turn())
    with tempfile.TemporaryDirectory() as scratch:
        for lang, (name, title) in PICTURES.items():
            page = Path(scratch, f"{lang}.html")
            senticli.report(labeled, page, model="weibo", lang=lang, title=title)
            photograph(page, folder / name)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
