"""Plotly figures as plain dicts. Change one freely: `render` escapes every string in it."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

from senticli.pages.elements import Figure
from senticli.pages.palette import FAINT, INK, LOOKS, PAPER, RULE, SHADE, Look, looks

type Series = Mapping[str, Sequence[Any]]  # name -> a value per x, or None
type Spans = Mapping[
    str, Sequence[tuple[float, float, float]]
]  # name -> (value, low, high) per label

_FONT = 'system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
_ROW = 26  # pixels for a row of a sideways chart
_LINE = 28  # of a label, in Latin letters; a Han character takes two
_NARROW_LINE = 15  # on a phone
_MOST_MARKERS = 16
_MOST_PANELS = 8
_LETTER = 7  # pixels


def lines(
    x: Sequence[Any],
    series: Series,
    *,
    x_title: str = "",
    y_title: str = "",
    y_format: str = "",
    styles: Sequence[Look] = (),
    bands: Mapping[str, tuple[Sequence[Any], Sequence[Any]]] | None = None,
) -> Figure:
    """Return a chart with a line for each series. `y_format` is a d3 format, such as ".0%".

    `bands` has the lows and highs of a pale ribbon around some of the series.
    """
    styled = dict(zip(series, styles or looks(list(series)), strict=True))
    ribbons = [_ribbon(name, x, *band, styled[name]) for name, band in (bands or {}).items()]
    data = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "legendgroup": name,
            "x": list(x),
            "y": list(values),
            "line": {"color": look.line, "dash": look.dash, "width": 2},
            "marker": {"symbol": look.marker} | _markers(values),
        }
        for (name, values), look in zip(series.items(), styled.values(), strict=True)
    ]
    x_axis = _axis(x_title, showgrid=False, showline=True)
    y_axis = _axis(y_title, tickformat=y_format)
    options = {"hovermode": "x unified", "showlegend": len(data) > 1}
    return _figure(ribbons + data, 340, x_axis, y_axis, **options)


def _ribbon(
    name: str, x: Sequence[Any], lows: Sequence[Any], highs: Sequence[Any], look: Look
) -> dict[str, Any]:
    """Return a filled outline around each stretch of a line that has an interval."""
    outline: list[tuple[Any, Any]] = []
    points = zip(x, lows, highs, strict=True)
    for missing, run in groupby(points, lambda point: point[1] is None or math.isnan(point[1])):
        if not missing:
            xs, bottom, top = zip(*run, strict=True)
            outline += [*zip(xs + xs[::-1], top + bottom[::-1], strict=True), (None, None)]
    return {
        "type": "scatter",
        "mode": "none",
        "x": [at for at, _ in outline],
        "y": [value for _, value in outline],
        "fill": "toself",
        "fillcolor": look.line,
        "opacity": 0.15,
        "legendgroup": name,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def columns(
    x: Sequence[Any], values: Sequence[float], *, x_title: str = "", y_title: str = ""
) -> Figure:
    """Return a chart of upright bars, for counts over time."""
    bars = {"type": "bar", "x": list(x), "y": list(values), "marker": {"color": FAINT}}
    x_axis = _axis(x_title, showgrid=False, showline=True)
    return _figure([bars], 210, x_axis, _axis(y_title), bargap=0.15, showlegend=False)


def shares(
    labels: Sequence[str],
    series: Series,
    *,
    faint: Sequence[bool] = (),
    styles: Sequence[Look] = (),
    x_title: str = "",
) -> Figure:
    """Return a chart with a sideways bar for each label, split into shares that add up to 1."""
    opacity = [0.45 if is_faint else 1 for is_faint in faint] or 1
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": list(values),
            "y": list(range(len(labels))),
            "text": [f"{value:.0%}" for value in values],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": [INK if dim else look.text for dim in faint] or look.text},
            "hoverinfo": "text",
            "hovertext": [f"{a}\n{name} {b:.1%}" for a, b in zip(labels, values, strict=True)],
            "marker": _fill(look) | {"opacity": opacity},
        }
        for (name, values), look in zip(series.items(), styles or looks(list(series)), strict=True)
    ]
    x_axis = _axis(x_title, range=[0, 1], tickformat=".0%", showgrid=False)
    options = {"barmode": "stack", "bargap": 0.2, "uniformtext": {"mode": "hide", "minsize": 11}}
    return _sideways(data, labels, 110 if x_title else 85, 0, x_axis, showlegend=True, **options)


def share_intervals(
    labels: Sequence[str],
    series: Spans,
    *,
    faint: Sequence[bool] = (),
    styles: Sequence[Look] = (),
    x_title: str = "",
) -> Figure:
    """Return a row for each label and a panel for each series: a share, its bar and its whisker.

    More series than fit side by side are stacked, without their intervals.
    """
    if len(series) > _MOST_PANELS:
        values = {name: [span[0] for span in spans] for name, spans in series.items()}
        return shares(labels, values, faint=faint, styles=styles, x_title=x_title)
    panel = 1.12 * max(0.01, *(high for spans in series.values() for _, _, high in spans))
    data, headings, rows = [], [], range(len(labels))
    for position, ((name, spans), look) in enumerate(
        zip(series.items(), styles or looks(list(series)), strict=True)
    ):
        start = position * panel
        bars = {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "base": start,
            "x": [value for value, _, _ in spans],
            "y": [row + 0.24 for row in rows],
            "width": 0.3,
            "error_x": _whiskers(spans, INK) | {"thickness": 1, "width": 2},
            "marker": _fill(look) | {"line": {}, "opacity": [1 - 0.55 * dim for dim in faint] or 1},
            "hoverinfo": "text",
            "hovertext": [
                f"{label}\n{name} {value:.1%} ({low:.1%} – {high:.1%})"
                for label, (value, low, high) in zip(labels, spans, strict=True)
            ],
        }
        percentages = [f"{value:.0%}" for value, _, _ in spans]
        data += [bars, _texts([start] * len(rows), [row - 0.14 for row in rows], percentages)]
        place = {"x": start, "xanchor": "left", "y": 1, "yref": "paper", "yanchor": "bottom"}
        headings.append({"text": name, "showarrow": False, "borderpad": 0, **place})
    starts = [heading["x"] for heading in headings]
    x_axis = _axis(
        x_title, range=[-0.01, panel * len(series)], tickvals=starts, showticklabels=False
    )
    figure = _sideways(data, labels, 64 if x_title else 40, 3, x_axis, barmode="overlay")
    figure["layout"]["margin"] |= {"t": 24, "r": 4, "b": 32 if x_title else 8}
    figure["narrow"] |= {"showlegend": True, "annotations": []}
    figure["layout"] |= {"showlegend": False, "annotations": headings}
    letters = min(_LINE, max(map(_width, labels))) + (max(map(_width, series)) + 1) * len(series)
    return figure | {"least_width": _LETTER * letters}  # below it, a legend names the panels


def intervals(
    labels: Sequence[str],
    series: Spans,
    *,
    x_title: str = "",
    x_format: str = "",
    styles: Sequence[Look] = (),
) -> Figure:
    """Return a chart with each series' (value, low, high) as a dot on a whisker, by label."""
    styles = styles or ([LOOKS["navy"]] if len(series) == 1 else looks(list(series)))
    data: list[dict[str, Any]] = []
    for position, ((name, triples), look) in enumerate(zip(series.items(), styles, strict=True)):
        offset = (position - (len(series) - 1) / 2) * 0.7 / len(series)
        data.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [value for value, _, _ in triples],
                "y": [row + offset for row in range(len(labels))],
                "error_x": _whiskers(triples, look.line),
                "marker": {"color": look.line, "symbol": look.marker, "size": 9},
                "hoverinfo": "x+name" if len(series) > 1 else "x",
            }
        )
        if x_format:
            values = [f" {value:{x_format}}" for value, _, _ in triples]
            data.append(_texts([high for _, _, high in triples], data[-1]["y"], values))
    x_axis = _axis(x_title, tickformat=x_format, zeroline=True, zerolinecolor=FAINT)
    figure = _sideways(
        data, labels, 100, 12 * (len(series) - 1), x_axis, showlegend=len(series) > 1
    )
    figure["layout"]["margin"]["r"] = 36
    return figure


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Any,
    marks: Any,
    look: Look,
    x_title: str = "",
) -> Figure:
    """Return a map of [row, column] shares in the look's color, with `marks` in the cells.

    Columns that have an `x_title` are a scale, such as days, so only a few of them are named.
    """
    cells = {
        "type": "heatmap",
        "z": values,
        "zmin": 0,
        "text": marks,
        "texttemplate": "%{text}",
        "textfont": {"size": 12},
        "hoverinfo": "text",
        "hoverongaps": False,
        "hovertext": [
            [f"{row}\n{column}\n{value:.1%}" for column, value in zip(columns, line, strict=True)]
            for row, line in zip(rows, values, strict=True)
        ],
        "colorscale": [[0, SHADE], [1, look.line]],
        "colorbar": {"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
    }
    every = 1 if len(columns) <= 15 and not x_title else len(columns) // 3 + 1
    ticks = list(range(0, len(columns), every))
    names = [_wrapped(columns[tick]) for tick in ticks]
    x_axis = _axis(x_title, tickvals=ticks, ticktext=names, showgrid=False)
    figure = _sideways([cells], rows, 70 if x_title else 90, -4, x_axis)
    if every > 1:
        ends = {"tickvals": [0, len(columns) - 1], "ticktext": [columns[0], columns[-1]]}
        figure["narrow"]["xaxis"] |= ends
    return figure


def mark(figure: Figure, x: Any, label: str) -> None:
    """Draw a labeled upright line through a chart."""
    layout = figure["layout"]
    line = {"color": FAINT, "width": 1, "dash": "dash"}
    layout.setdefault("shapes", []).append(
        {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}
    )
    box = {"bgcolor": INK, "font": {"color": PAPER}, "borderpad": 3, "showarrow": False}
    notes = layout.setdefault("annotations", [])
    place = {"x": x, "y": 1, "yref": "paper", "yanchor": "top"}
    # Neighbors stand at different heights, or close marks would cover each other.
    notes.append({"text": label, "yshift": -22 * (len(notes) % 2), **place, **box})


def _figure(data: list[Any], height: int, xaxis: Any, yaxis: Any, **layout: Any) -> Figure:
    # Placed on the whole chart and not on the plot, which long labels leave little width.
    legend = {"x": 1, "xanchor": "right", "xref": "container", "y": 1, "yref": "container"}
    legend |= {"yanchor": "top", "orientation": "h", "traceorder": "normal", "maxheight": 1000}
    common = {
        "font": {"family": _FONT, "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "margin": {"l": 8, "r": 20, "t": 8, "b": 8},
        "legend": legend,
        "minreducedheight": _ROW,
        "hoverlabel": {"namelength": -1},
        "dragmode": False,  # or a finger on a chart can't scroll the page
    }
    sizes = {"height": height, "xaxis": xaxis, "yaxis": yaxis}
    return {"data": data, "layout": common | sizes | layout}


def _sideways(
    data: list[Any], labels: Sequence[str], frame: int, extra: int, xaxis: Any, **layout: Any
) -> Figure:
    """Return a figure with a row for each label, and the changes to its layout on a phone.

    `frame` is the height of all but the rows, and `extra` is added to each row's.
    """

    def fitted(line: int, most: int) -> tuple[int, dict[str, Any]]:
        names = [_wrapped(label, line, most) for label in labels]
        row = max(_ROW, 6 + 15 * max((name.count("\n") + 1 for name in names), default=1))
        return frame + (row + extra) * len(labels), _rows(names)

    height, yaxis = fitted(_LINE, 2)
    narrow = dict(zip(("height", "yaxis"), fitted(_NARROW_LINE, 3), strict=True))
    narrow["xaxis"] = xaxis | {"title": _title(_wrapped(xaxis["title"]["text"], most=3))}
    return _figure(data, height, xaxis, yaxis, **layout) | {"narrow": narrow}


def _whiskers(spans: Sequence[tuple[float, float, float]], color: str) -> dict[str, Any]:
    return {
        "array": [high - value for value, _, high in spans],
        "arrayminus": [value - low for value, low, _ in spans],
        "color": color,
        "thickness": 1.5,
    }


def _texts(x: Sequence[float], y: Sequence[float], texts: Sequence[str]) -> dict[str, Any]:
    """Return a trace that writes each text to the right of its point."""
    place = {"x": list(x), "y": list(y), "textposition": "middle right", "cliponaxis": False}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "text", "text": list(texts)} | place | quiet


def _axis(title: str, **options: Any) -> dict[str, Any]:
    colors = {
        "gridcolor": RULE,
        "linecolor": FAINT,
        "zeroline": False,
        "showline": False,
        "ticks": "",
    }
    return {"title": _title(title), "automargin": True, "fixedrange": True} | colors | options


def _title(text: str) -> dict[str, Any]:
    return {"text": text, "standoff": 8, "font": {"size": 12, "color": FAINT}}


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    """Return an axis of numbered rows, so that a label such as 2024 isn't taken for a position."""
    return _axis(
        "",
        tickvals=list(range(len(labels))),
        ticktext=list(labels),
        ticklabelstandoff=8,
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
    )


def _width(text: str) -> int:
    return sum(1 if character.isascii() else 2 for character in text)


def _wrapped(label: str, line: int = _LINE, most: int = 2) -> str:
    """Return a label on `most` lines at most. A longer one loses a part before its end."""

    def fitting(text: str, room: int) -> int:
        return sum(reach <= room for reach in accumulate(map(_width, text)))

    lines: list[str] = []
    while _width(label) > line and len(lines) < most - 1:
        end = fitting(label, line - 1)
        # Chinese may break anywhere, but a number or a Latin word must stay whole.
        earliest = 1 if label[end - 1 : end + 1].isascii() else end // 3
        end = label.rfind(" ", earliest, end + 1) + 1 or label.rfind("/", earliest, end) + 1 or end
        lines.append(label[:end].rstrip())
        label = label[end:]
    if _width(label) > line:
        lines[-1] += "…"
        label = label[-fitting(label[::-1], line) :]
    return "\n".join([*lines, label])


def _fill(look: Look) -> dict[str, Any]:
    hatch = {"shape": look.hatch, "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.35}
    edge = {"color": PAPER, "width": 1}
    return {"color": look.fill, "pattern": hatch | {"size": 6, "solidity": 0.2}, "line": edge}


def _markers(values: Sequence[Any]) -> dict[str, int]:
    """Return a line's markers: a few, or one for each point where gaps would hide a lone one."""
    if any(value is None for value in values):
        return {"size": 7 if len(values) <= 4 * _MOST_MARKERS else 4}
    return {"size": 7, "maxdisplayed": _MOST_MARKERS}
