"""Writes the package that a plugin author starts from."""

import re
from pathlib import Path
from string import Template

from senticli.errors import SenticliError, UsageError
from senticli.registry import registry

_TEMPLATES = Path(__file__).parent / "templates" / "plugin"
_NAME = re.compile(r"[a-z](?:[-_]?[a-z0-9]){0,39}", re.ASCII | re.IGNORECASE)

#: senticli's own entry point and import packages, and the loop's prefix in `--set`.
_RESERVED = {"builtin", "plugins", "models", "train"}


def write_plugin(name: str, parent: Path) -> Path:
    """Write the folder senticli-NAME under `parent`, and return it."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"'{name}' can't name a package. Use up to 40 ASCII letters, digits and hyphens, "
            "as in emoji-counts."
        )
    taken = {part.spec.name for part in registry().parts if part.entry_point != name}
    if name.lower() in _RESERVED or taken & {name, f"{name}-mlp"}:
        raise UsageError(f"The name '{name}' is taken. Choose another, such as my-{name}.")
    folder = parent / f"senticli-{name}"
    if folder.exists():
        raise SenticliError(f"{folder} already exists. Move it, or choose another name.")
    module = folder.name.lower().replace("-", "_")
    for template in _TEMPLATES.rglob("*.tmpl"):
        place = template.relative_to(_TEMPLATES).with_suffix("").as_posix()
        path = folder / place.replace("module/", f"{module}/")
        path.parent.mkdir(parents=True, exist_ok=True)
        text = Template(template.read_text(encoding="utf-8")).substitute(name=name, module=module)
        path.write_text(text, encoding="utf-8")
    return folder
