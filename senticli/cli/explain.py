"""`senticli explain`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from senticli.cli import options

if TYPE_CHECKING:
    from rich.text import Text

    from senticli.reporting.explanation import Part, Verdict

_BAR = 12  # characters for the largest contribution


def command(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A post.", show_default=False)],
    attr: Annotated[
        list[str] | None,
        typer.Option("--attr", metavar="NAME=VALUE", help="One of its attributes. Repeatable."),
    ] = None,
    model: options.Model = "weibo",
    timezone: options.Timezone = None,
    as_json: options.Json = False,
) -> None:
    """Show what each word and attribute adds to a post's labels.

    Example: senticli explain "等了两个小时，太失望了" --attr age=30
    """
    given = options.pairs("--attr", attr)

    from senticli.cli import console
    from senticli.reporting.explanation import explain

    result = explain(text, attr=given, model=model, timezone=timezone)
    if result.unused:
        console.say(f"The model '{model}' doesn't read {', '.join(result.unused)}: no effect.")
    if as_json:
        console.print_json(asdict(result))
    elif result.skipped:
        console.out.print(f"This post gets no label ({result.skipped}).")
    else:
        for target, verdict in result.targets.items():
            _show(target, verdict, given)
        console.out.print("+ speaks for the label and - against it, in log-odds.", style="dim")


def _show(target: str, verdict: "Verdict", given: dict[str, str]) -> None:
    from senticli.cli.console import out, plain, table

    largest = max(0.5, *(abs(part.contribution) for part in verdict.words + verdict.attributes))

    def colored(text: str, part: "Part") -> "Text":
        strength = abs(part.contribution) / largest
        color = "blue" if part.contribution > 0 else "red"
        style = f"bold white on {color}" if strength > 0.5 else f"bold {color}"
        return plain(text, style if strength > 0.15 else "")

    def row(name: str, part: "Part") -> list[object]:
        sign = "+" if part.contribution > 0 else "-"
        bar = sign * round(_BAR * abs(part.contribution) / largest)
        return [colored(name, part), bar, f"{part.contribution:+.2f}", f"{part.without:.1%}"]

    strongest = sorted(verdict.words, key=lambda part: -abs(part.contribution))
    rows = [row(part.name, part) for part in strongest]
    rows += [row(f"{part.name}={given[part.name]}", part) for part in verdict.attributes]
    out.print(plain(f"{target}: {verdict.label} ({verdict.confidence:.1%})", "bold"))
    out.print(plain(" ").join(colored(part.name, part) for part in verdict.words))
    out.print(table(["Part", "", "Contribution", "Without it"], rows, left=2))
    out.print()
