"""The words of reports and sheets, in each language."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from senticli.attributes import PROVINCES
from senticli.errors import unknown

LANGUAGES = ("en", "zh")


class Wording:
    """The phrases of one language. Call it with a phrase's key and values."""

    def __init__(self, lang: str) -> None:
        if lang not in LANGUAGES:
            raise unknown("language", lang, LANGUAGES)
        self.lang = lang
        self._phrases: dict[str, dict[str, str]] = defaultdict(dict)
        for file in (files(__package__) / "phrases").iterdir():  # en.toml, and each PART.en.toml
            if file.name.split(".")[-2:] == [lang, "toml"]:
                for table, words in tomllib.loads(file.read_text("utf-8")).items():
                    self._phrases[table] |= words

    def __call__(self, key: str, /, **values: Any) -> str:
        return self._phrases["phrases"][key].format(**values)

    def term(self, name: str) -> str:
        """Return a target, class or other name, translated if it is one of ours."""
        return self._phrases["terms"].get(name, name)

    def heading(self, name: str) -> str:
        """Return a name as a heading."""
        return self._phrases["headings"].get(name) or self.term(name)

    def group(self, name: str) -> str:
        """Return a group's name. In English, a province has both of its names."""
        if name in PROVINCES and self.lang == "en":
            return f"{PROVINCES[name][1]} {name}"
        return self.term(name)

    def listed(self, items: Iterable[str]) -> str:
        """Join items with commas."""
        return self("comma").join(items)

    def both(self, items: Iterable[str]) -> str:
        """Join items with "and"."""
        return self("and").join(items)

    def sentences(self, items: Iterable[str]) -> str:
        """Join sentences, without the empty ones."""
        return self("space").join(filter(None, items))
