"""Each page's ```bash and ```python blocks run, in order, beside a copy of examples/."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(bash|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    python = "\n".join(code for language, code in blocks(page) if language == "python")
    scripts = [["bash", "-ec", code] for language, code in blocks(page) if language == "bash"]
    for script in [*scripts, [sys.executable, "-c", python]]:
        result = subprocess.run(
            script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert result.returncode == 0, f"{script[-1]}\n{result.stderr}"


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.+)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_pages_that_the_code_names_exist():
    folders = ("senticli", "plugins", "models", "examples", "benchmarks", "scripts")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.suffix in (".py", ".md", ".toml")]
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w-]+\.md", text)}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
