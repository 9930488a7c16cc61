"""Holds a plugin to the contract. `senticli plugins check` runs the same checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points

from senticli.errors import unknown
from senticli.hookspecs import Settings
from senticli.packages import require
from senticli.registry import Part, registry
from senticli.settings import PartSettings, apply_settings


@dataclass
class CheckResult:
    """How one part did, or the plugin as a whole."""

    entry_point: str
    subject: str  # such as "extractor bilstm"
    passed: list[str] = field(default_factory=list)  # names of checks
    failed: dict[str, str] = field(default_factory=dict)  # check -> what is wrong, what to change
    skipped: str = ""  # why the part wasn't checked


def check_plugins(
    name: str | None = None, settings: Settings | None = None
) -> Iterator[CheckResult]:
    """Check the parts of one entry point, or of all. `settings` are keyed "PART.KEY"."""
    settings = settings or {}
    names = sorted(entry_points(group="senticli").names)
    if name is not None and name not in names:
        raise unknown("installed plugin", name, names)
    parts = [part for part in registry().parts if name in (None, part.entry_point)]
    tunable = [PartSettings.of(part.spec) for part in parts if part.kind not in ("recipe", "model")]
    apply_settings(tunable, settings)  # a mistyped setting is the user's, not the plugin's
    require("torch", "Checking a plugin")

    from senticli.testing.checks import registration_fault

    for entry_point in [name] if name else names:
        fault = registration_fault(entry_point)
        passed, failed = ([], {"registers": fault}) if fault else (["registers"], {})
        yield CheckResult(entry_point, f"plugin {entry_point}", passed, failed)
        yield from (check_part(part, settings) for part in parts if part.entry_point == entry_point)


def check_part(part: Part, settings: Settings) -> CheckResult:
    """Run the checks of a part's kind. `settings` are keyed "PART.KEY"."""
    from senticli.testing.checks import CHECKS, Trial

    name = part.spec.name
    result = CheckResult(part.entry_point, f"{part.kind} {name}")
    own = {key: value for key, value in settings.items() if key.rpartition(".")[0] == name}
    if absent := [key for key in getattr(part.spec, "needs", ()) if f"{name}.{key}" not in own]:
        result.skipped = f"it needs --set {name}.{absent[0]}=..."
        return result
    if part.kind == "model" and name.endswith(":"):
        result.skipped = "it stands for many models; check one with `senticli eval`"
        return result
    trial = Trial(part, own)
    for check in CHECKS[part.kind]:
        if fault := check.fault(trial):
            result.failed[check.name] = fault
            if check.blocking:
                break
        else:
            result.passed.append(check.name)
    return result


def assert_plugin(name: str, settings: Settings | None = None) -> None:
    """Raise AssertionError with every fault of an entry point, for a plugin's own tests."""
    faults = [
        f"{result.subject}, {check}: {fault}"
        for result in check_plugins(name, settings)
        for check, fault in result.failed.items()
    ]
    if faults:
        raise AssertionError("\n".join(faults))
