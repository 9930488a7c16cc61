"""Sections -> one HTML page that needs no network."""

import html
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from senticli import __version__
from senticli.cells import SURROGATE
from senticli.pages.elements import Section
from senticli.pages.palette import DARK

_MOST_ROWS = 400  # of a table; more would only make the page heavy

_WORDS = {
    "en": {
        "code": "en",
        "download": "Save as",
        "appendix": "Appendix: tables",
        "unprinted": "Too long to print, and in the HTML file only: ",
        "semicolon": "; ",
        "numbers": "Table: ",
        "cut": "These are the first {:,} of {:,} rows.",
        "made": "Made with",
    },
    "zh": {
        "code": "zh-CN",
        "download": "保存为",
        "appendix": "附录：数据表",
        "unprinted": "以下数据表较长，未予打印，请见网页版：",
        "semicolon": "；",
        "numbers": "数据表：",
        "cut": "此处只列出前 {:,} 行，共 {:,} 行。",
        "made": "生成工具：",
    },
}


def render(title: str, sections: Sequence[Section], *, subtitle: str = "", lang: str = "en") -> str:
    """Return the page's HTML, to be saved as UTF-8."""
    environment = Environment(
        loader=PackageLoader("senticli.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["for_plotly"] = _for_plotly
    environment.filters["kind"] = lambda element: type(element).__name__
    page = environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        words=_WORDS[lang],
        most_rows=_MOST_ROWS,
        dark=DARK,
        version=__version__,
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )
    return SURROGATE.sub("?", page)  # half an emoji can't be saved


def _for_plotly(value: Any) -> Any:
    """Return a figure as plain JSON with its strings escaped: plotly reads HTML in labels."""
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, dict):
        return {key: _for_plotly(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_plotly(item) for item in value]
    if hasattr(value, "tolist"):
        return _for_plotly(value.tolist())
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value
