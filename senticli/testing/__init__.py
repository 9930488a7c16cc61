"""Holds a plugin to the contract. `senticli plugins check` runs the same checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points

from senticli.errors import unknown
from senticli.hookspecs import Settings
from senticli.registry import Part, registry
from senticli.training.settings import changed


@dataclass
class Verdict:
    """How one part did, or the plugin as a whole."""

    entry_point: str
    subject: str  # such as "extractor bilstm"
    passed: list[str] = field(default_factory=list)  # names of checks
    failed: dict[str, str] = field(default_factory=dict)  # check -> what is wrong, what to change
    skipped: str = ""  # why the part wasn't checked


def check_plugins(name: str | None = None, settings: Settings | None = None) -> Iterator[Verdict]:
    """Check the parts of one entry point, or of all. `settings` are keyed "PART.KEY"."""
    settings = settings or {}
    names = sorted(entry_points(group="senticli").names)
    if name is not None and name not in names:
        raise unknown("installed plugin", name, names)
    parts = [part for part in registry().parts if name in (None, part.entry_point)]
    tunable = {part.spec.name: part.spec.settings for part in parts if part.kind != "recipe"}
    changed(tunable, settings, strict=True)  # a mistyped setting is the user's, not the plugin's

    from senticli.testing.checks import registration_fault

    for entry_point in [name] if name else names:
        fault = registration_fault(entry_point)
        passed, failed = ([], {"registers": fault}) if fault else (["registers"], {})
        yield Verdict(entry_point, f"plugin {entry_point}", passed, failed)
        yield from (check_part(part, settings) for part in parts if part.entry_point == entry_point)


def check_part(part: Part, settings: Settings) -> Verdict:
    from senticli.testing.checks import CHECKS
    from senticli.testing.trial import Trial

    name = part.spec.name
    verdict = Verdict(part.entry_point, f"{part.kind} {name}")
    own = {key: value for key, value in settings.items() if key.rpartition(".")[0] == name}
    if absent := [key for key in getattr(part.spec, "needs", ()) if f"{name}.{key}" not in own]:
        verdict.skipped = f"it needs --set {name}.{absent[0]}=..."
        return verdict
    trial = Trial(part, own)
    for check in CHECKS[part.kind]:
        if fault := check.fault(trial):
            verdict.failed[check.name] = fault
            if check.blocking:
                break
        else:
            verdict.passed.append(check.name)
    return verdict


def assert_plugin(name: str, settings: Settings | None = None) -> None:
    """For a plugin's own tests: raise AssertionError with every fault of that entry point."""
    faults = [
        f"{verdict.subject}, {check}: {fault}"
        for verdict in check_plugins(name, settings)
        for check, fault in verdict.failed.items()
    ]
    if faults:
        raise AssertionError("\n".join(faults))
