"""Options as the Python API declares them. The command line is built from these declarations.

A parameter is an option of its function's command if its annotation holds an `Option`. Those that
several functions share have an alias here, so that they are named and explained alike. They are
plain assignments, because a `type` statement would hide the `Option`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, get_args

from senticli.errors import UsageError

PathName = str | PathLike[str]
Names = str | Sequence[str]


@dataclass(frozen=True)
class Option:
    """How a parameter appears on the command line."""

    help: str
    metavar: str | None = None
    flags: str = ""  # such as "-o --output", where they don't follow from the parameter's name
    typed_as: Any = None  # the type of what users type, if it isn't the parameter's
    parse: Callable[[Any], Any] | None = None  # typed -> argument; ValueError(what it takes)
    panel: str | None = None  # its heading in --help
    least: int | None = None
    positional: bool = False


def declared_options(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Return the parameters of a function or a dataclass that are annotated with an `Option`."""
    parameters = signature(function).parameters.items()
    return {name: one for name, one in parameters if hasattr(one.annotation, "__metadata__")}


def option_of(parameter: Parameter) -> Option:
    """Return the `Option` in a declared parameter's annotation."""
    return get_args(parameter.annotation)[1]


def checks_options[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make a public function refuse a number below its option's `least`, as the command does."""

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name, parameter in declared_options(function).items():
            least, value = option_of(parameter).least, keywords.get(name)
            if least is not None and isinstance(value, int) and value < least:
                raise UsageError(f"`{name}` must be at least {least}, but is {value}.")
        return function(*arguments, **keywords)

    return checked


def split_names(names: Names | None) -> list[str]:
    """Return "a,b" or a list as a list without blanks or repeats. A Chinese comma counts too."""
    items = names.replace("，", ",").split(",") if isinstance(names, str) else names or ()
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def split_pairs(items: str | Iterable[str]) -> dict[str, str]:
    """Return "a=1,b=2", or the values of a repeated KEY=VALUE option, as a dict."""
    result = {}
    for item in split_names(items) if isinstance(items, str) else items:
        key, equals, value = item.partition("=")
        if not (equals and key.strip()):
            raise ValueError(f"KEY=VALUE, but got '{item}'")
        result[key.strip()] = value.strip()
    return result


def input_files(help: str, metavar: str | None = None) -> Option:
    """Return the declaration of a command's input files."""
    return Option(help, metavar, typed_as=list[Path], positional=True)


def output_file(help: str, metavar: str = "FILE") -> Option:
    """Return the declaration of a command's -o."""
    return Option(help, metavar, "-o --output", Path)


def pairs(help: str, metavar: str, flag: str = "", panel: str | None = None) -> Option:
    """Return the declaration of a repeatable KEY=VALUE option, which Python takes as a dict."""
    return Option(f"{help} Repeatable.", metavar, flag, list[str], split_pairs, panel)


def repeated(help: str, metavar: str, flag: str = "", panel: str | None = None) -> Option:
    """Return the declaration of a repeatable option, which Python takes as a list."""
    return Option(f"{help} Repeatable.", metavar, flag, list[str], panel=panel)


_LABELS, _BUILD = "Reading labels", "Building the model"

LabeledData = Annotated[Any, input_files("Files of labeled posts.")]
Target = Annotated[Names, repeated("A column of labels.", "[NAME=]COLUMN", panel=_LABELS)]
Classes = Annotated[
    Mapping[str, str] | None,
    Option("As in 0=negative,1=positive.", "CODE=CLASS,...", "", str, split_pairs, _LABELS),
]

RecipeName = Annotated[
    str | None, Option("ucrnn if unset; see `senticli plugins list`.", "R", panel=_BUILD)
]
ExtractorNames = Annotated[
    Sequence[str], repeated("Replace the recipe's branches.", "E", "--extractor", _BUILD)
]
ClassifierName = Annotated[
    str | None, Option("Replace the recipe's classifier.", "C", panel=_BUILD)
]
SettingChanges = Annotated[
    Mapping[str, Any] | None, pairs("Change a setting.", "PART.KEY=VALUE", "--set", _BUILD)
]
StartModel = Annotated[
    Any,
    Option(
        "The model to start from; weibo where it fits.", "MODEL|none", "--from", str, panel=_BUILD
    ),
]

#: A name, a folder, or a model that is loaded already.
ModelChoice = Annotated[
    Any, Option("A model's name or folder, or llm:NAME.", "NAME|DIR", typed_as=str)
]
AttributeChoice = Annotated[
    Names | None,
    Option("Attributes to read; the model's choice if unset.", "A,B|all|none", typed_as=str),
]
#: A file, a table in memory, or a `Codebook`.
CodebookFile = Annotated[
    Any, Option("A table of targets, classes and their definitions.", "FILE", typed_as=Path)
]
ModelSettings = Annotated[
    Mapping[str, Any] | None, pairs("Change a setting of an LLM.", "llm.KEY=VALUE", "--set")
]
Yes = Annotated[bool, Option("Send an LLM more than 10,000 posts without asking.")]
Device = Annotated[str, Option("Where the network runs.", "cpu|cuda")]
Seed = Annotated[int, Option("Seed of all random choices.", "N", least=0)]
ReadingWorkers = Annotated[int | None, Option("Processes; up to 3 if unset.", "N", least=1)]
WorkerCount = Annotated[int | None, Option("Processes; one a core if unset.", "N", least=1)]
Force = Annotated[bool, Option("Replace an existing output.")]
