"""Plotly figures as plain dicts. Change one freely: `render` escapes every string in it."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from senticli.pages.elements import Figure
from senticli.pages.palette import FAINT, INK, LOOKS, RULE, Look, looks

Series = Mapping[str, Sequence[Any]]  # name -> a value per x, or None

_FONT = 'system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
_ROW = 26  # pixels for a row of a sideways chart
_LINE = 28  # of a label, in Latin letters; a Han character takes two
_MOST_MARKERS = 16


def lines(
    x: Sequence[Any],
    series: Series,
    *,
    x_title: str = "",
    y_title: str = "",
    y_format: str = "",
    styles: Sequence[Look] = (),
) -> Figure:
    """Return a chart with a line for each series. `y_format` is a d3 format, such as ".0%"."""
    data = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": list(x),
            "y": list(values),
            "line": {"color": look.line, "dash": look.dash, "width": 2},
            "marker": {"symbol": look.marker} | _markers(values),
        }
        for (name, values), look in zip(series.items(), styles or looks(list(series)), strict=True)
    ]
    x_axis = _axis(x_title, showgrid=False, showline=True)
    y_axis = _axis(y_title, tickformat=y_format)
    return _figure(data, 340, x_axis, y_axis, hovermode="x unified", showlegend=len(data) > 1)


def columns(x: Sequence[Any], values: Sequence[float], *, y_title: str = "") -> Figure:
    """Return a chart of upright bars, for counts over time."""
    bars = {"type": "bar", "x": list(x), "y": list(values), "marker": {"color": FAINT}}
    x_axis = _axis("", showgrid=False, showline=True)
    return _figure([bars], 210, x_axis, _axis(y_title), bargap=0.15, showlegend=False)


def shares(
    labels: Sequence[str],
    series: Series,
    *,
    faint: Sequence[bool] = (),
    styles: Sequence[Look] = (),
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
    x_axis = _axis("", range=[0, 1], tickformat=".0%", showgrid=False)
    height = 70 + _row_height(labels) * len(labels)
    options = {"barmode": "stack", "bargap": 0.2, "uniformtext": {"mode": "hide", "minsize": 11}}
    return _figure(data, height, x_axis, _rows(labels), showlegend=True, **options)


def intervals(
    labels: Sequence[str],
    series: Mapping[str, Sequence[tuple[float, float, float]]],
    *,
    x_title: str = "",
    x_format: str = "",
    styles: Sequence[Look] = (),
) -> Figure:
    """Return a chart with each series' (value, low, high) as a dot on a whisker, by label."""
    styles = styles or ([LOOKS["navy"]] if len(series) == 1 else looks(list(series)))
    data = []
    for position, ((name, triples), look) in enumerate(zip(series.items(), styles, strict=True)):
        offset = (position - (len(series) - 1) / 2) * 0.7 / len(series)
        data.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [value for value, _, _ in triples],
                "y": [row + offset for row in range(len(labels))],
                "error_x": {
                    "array": [high - value for value, _, high in triples],
                    "arrayminus": [value - low for value, low, _ in triples],
                    "color": look.line,
                    "thickness": 1.5,
                },
                "marker": {"color": look.line, "symbol": look.marker, "size": 9},
                "hoverinfo": "x+name" if len(series) > 1 else "x",
            }
        )
    x_axis = _axis(x_title, tickformat=x_format, zeroline=True, zerolinecolor=FAINT)
    height = 100 + (_row_height(labels) + 10 * (len(series) - 1)) * len(labels)
    return _figure(data, height, x_axis, _rows(labels), showlegend=len(series) > 1)


def heat_map(
    rows: Sequence[str], columns: Sequence[str], values: Any, marks: Any, look: Look
) -> Figure:
    """Return a map of [row, column] shares in the look's color, with `marks` in the cells."""
    cells = {
        "type": "heatmap",
        "z": values,
        "zmin": 0,
        "text": marks,
        "texttemplate": "%{text}",
        "textfont": {"size": 9},
        "hoverinfo": "text",
        "hoverongaps": False,
        "hovertext": [
            [f"{row}\n{column}\n{value:.1%}" for column, value in zip(columns, line, strict=True)]
            for row, line in zip(rows, values, strict=True)
        ],
        "colorscale": [[0, "#f4f5f7"], [1, look.line]],
        "colorbar": {"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
    }
    ticks = list(range(0, len(columns), 1 if len(columns) <= 15 else len(columns) // 3 + 1))
    names = [_wrapped(columns[tick]) for tick in ticks]
    x_axis = _axis("", tickvals=ticks, ticktext=names, showgrid=False)
    return _figure([cells], 90 + (_row_height(rows) - 4) * len(rows), x_axis, _rows(rows))


def mark(figure: Figure, x: Any, label: str) -> None:
    """Draw a labeled upright line through a chart."""
    layout = figure["layout"]
    line = {"color": FAINT, "width": 1, "dash": "dash"}
    layout.setdefault("shapes", []).append(
        {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}
    )
    box = {"bgcolor": INK, "font": {"color": "white"}, "borderpad": 3, "showarrow": False}
    layout.setdefault("annotations", []).append(
        {"text": label, "x": x, "y": 1, "yref": "paper", "yanchor": "top", **box}
    )


def _figure(data: list[Any], height: int, xaxis: Any, yaxis: Any, **layout: Any) -> Figure:
    legend = {"orientation": "h", "traceorder": "normal", "x": 1, "xanchor": "right"}
    common = {
        "font": {"family": _FONT, "size": 12, "color": INK},
        "margin": {"l": 8, "r": 20, "t": 8, "b": 8},
        "legend": legend | {"y": 1, "yanchor": "bottom", "maxheight": 1000},
        "minreducedheight": _ROW,
        "hoverlabel": {"namelength": -1},
        "dragmode": False,  # or a finger on a chart can't scroll the page
    }
    sizes = {"height": height, "xaxis": xaxis, "yaxis": yaxis}
    return {"data": data, "layout": common | sizes | layout}


def _axis(title: str, **options: Any) -> dict[str, Any]:
    colors = {
        "gridcolor": RULE,
        "linecolor": FAINT,
        "zeroline": False,
        "showline": False,
        "ticks": "",
    }
    return {"title": {"text": title}, "automargin": True, "fixedrange": True} | colors | options


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    """Return an axis of numbered rows, so that a label such as 2024 isn't taken for a position."""
    return _axis(
        "",
        tickvals=list(range(len(labels))),
        ticktext=[_wrapped(label) for label in labels],
        ticklabelstandoff=8,
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
    )


def _wrapped(label: str) -> str:
    """Return a label on two lines at most. A longer one loses its middle."""
    widths = [1 if character.isascii() else 2 for character in label]
    if sum(widths) <= _LINE:
        return label
    first = sum(reach <= _LINE - 4 for reach in accumulate(widths))
    first = label.rfind(" ", first // 2, first) + 1 or first
    last = len(label) - sum(reach <= _LINE for reach in accumulate(reversed(widths)))
    return f"{label[:first]}{'…' if last > first else ''}\n{label[max(first, last) :]}"


def _row_height(labels: Sequence[str]) -> int:
    return _ROW + (10 if any("\n" in _wrapped(label) for label in labels) else 0)


def _fill(look: Look) -> dict[str, Any]:
    hatch = {"shape": look.hatch, "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.35}
    edge = {"color": "white", "width": 1}
    return {"color": look.fill, "pattern": hatch | {"size": 6, "solidity": 0.2}, "line": edge}


def _markers(values: Sequence[Any]) -> dict[str, int]:
    """Return a line's markers: a few, or one for each point where gaps would hide a lone one."""
    if any(value is None for value in values):
        return {"size": 7 if len(values) <= 4 * _MOST_MARKERS else 4}
    return {"size": 7, "maxdisplayed": _MOST_MARKERS}
