"""`senticli eval`."""

from typing import Any

from senticli.cli.console import out, plain, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.cli.progress import TerminalListener
from senticli.evaluation import evaluate

_OVERALL = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "kappa": "Cohen's kappa"}


@options_of(evaluate)
def command(as_json: Json = False, **arguments: Any) -> None:
    """Example: senticli eval coded.xlsx --model weibo"""
    with TerminalListener() as listener:
        results = evaluate(**arguments, listener=listener)
    for note in results["notes"]:
        say(note)
    if as_json:
        print_json(results)
        return
    for name, card in results["targets"].items():
        _show(f"{name}: {results['model']} on {card['n']:,} posts, with 95% intervals", card)
    for name, pairs in results.get("agreement", {}).items():
        for pair in pairs:
            out.print(plain(f"{name}: {_agreement(pair)}"))


def _show(title: str, card: dict[str, Any]) -> None:
    cards = {"All rows": card}
    if fresh := card["without_trained_on"]:
        cards[f"The {fresh['n']:,} not trained on"] = fresh
    overall = [[label, *(_span(c, key) for c in cards.values())] for key, label in _OVERALL.items()]
    if card["ece"] is not None:
        overall.append(["Calibration error", *(f"{one['ece']:.3f}" for one in cards.values())])
    out.print("", table(["", *cards], overall, title=title))

    by_class = [
        [name, f"{entry['n']:,}", *(_span(entry, key) for key in ("precision", "recall", "f1"))]
        for name, entry in card["classes"].items()
        if entry["n"]
    ]
    out.print("", table(["Class", "Posts", "Precision", "Recall", "F1"], by_class))

    confusion = card["confusion"]
    header = ["Label \\ predicted", *confusion["classes"], "skipped"]
    parts = zip(confusion["classes"], confusion["matrix"], confusion["skipped"], strict=True)
    width = len(header) if card["skipped"] else -1
    counts = [[name, *row, skipped][:width] for name, row, skipped in parts]
    out.print("", table(header[:width], counts, title="Confusion matrix"), "")
    for line in _notes(card):
        out.print(plain(line))


def _notes(card: dict[str, Any]) -> list[str]:
    lines = []
    if card["skipped"]:
        lines.append(f"The model skipped {card['skipped']:,} posts, which count as wrong.")
    if card["trained_on"]:
        lines.append(
            f"The model trained on {card['trained_on']:,} of these {card['n']:,} posts, so the "
            "score of all rows flatters it."
        )
    lines += map(_agreement, card["agreement"])
    if card["agreement"]:
        lines.append("The model is scored against each coder's label, so such posts count twice.")
    return lines


def _agreement(pair: dict[str, Any]) -> str:
    return (
        f"Coders' agreement, {' and '.join(pair['files'])}, on {pair['n']:,} posts: "
        f"{_span(pair, 'agreement')}; kappa {_span(pair, 'kappa')}."
    )


def _span(scores: dict[str, Any], name: str) -> str:
    return f"{scores[name]:.3f} [{scores[name + '_low']:.2f}, {scores[name + '_high']:.2f}]"
