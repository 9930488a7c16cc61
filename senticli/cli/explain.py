"""`senticli explain`."""

from dataclasses import asdict
from typing import Any

from rich.text import Text

from senticli.cli.console import out, plain, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.model import Contribution, TargetExplanation, explain

_BAR = 12  # characters for the largest contribution


@options_of(explain)
def command(as_json: Json = False, **arguments: Any) -> None:
    """Example: senticli explain "等了两个小时，太失望了" --attr age=30"""
    result = explain(**arguments)
    if result.unused:
        say(f"The model '{arguments['model']}' doesn't read {', '.join(result.unused)}: no effect.")
    if as_json:
        print_json(asdict(result))
    elif result.skipped:
        out.print(f"This post gets no label ({result.skipped}).")
    else:
        for target, explained in result.targets.items():
            _show(target, explained, arguments.get("attr", {}))
        has_odds = all(one.confidence is not None for one in result.targets.values())
        legend = (
            "+ speaks for the label and - against it, in log-odds."
            if has_odds
            else "+ marks a part without which the label changes."
        )
        out.print(legend, style="dim")


def _show(target: str, explained: TargetExplanation, given: dict[str, str]) -> None:
    largest = max(0.5, *(abs(part.contribution) for part in explained.words + explained.attributes))

    def colored(text: str, part: Contribution) -> Text:
        strength = abs(part.contribution) / largest
        color = "blue" if part.contribution > 0 else "red"
        style = f"bold white on {color}" if strength > 0.5 else f"bold {color}"
        return plain(text, style if strength > 0.15 else "")

    def row(name: str, part: Contribution) -> list[object]:
        sign = "+" if part.contribution > 0 else "-"
        bar = sign * round(_BAR * abs(part.contribution) / largest)
        return [colored(name, part), bar, f"{part.contribution:+.2f}", _percent(part.without)]

    strongest = sorted(explained.words, key=lambda part: -abs(part.contribution))
    rows = [row(part.name, part) for part in strongest]
    rows += [row(f"{part.name}={given[part.name]}", part) for part in explained.attributes]
    out.print(
        plain(f"{target}: {explained.label} {_percent(explained.confidence, '({})')}", "bold")
    )
    out.print(plain(" ").join(colored(part.name, part) for part in explained.words))
    out.print(table(["Part", "", "Contribution", "Without it"], rows, left=2))
    out.print()


def _percent(probability: float | None, form: str = "{}") -> str:
    return "" if probability is None else form.format(f"{probability:.1%}")
