"""Builds a command's options from the declarations in the signature of its Python function."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from senticli.errors import UsageError
from senticli.exports import ReadOptions
from senticli.options import Option, declared_options, option_of

type Command = Callable[..., None]

Json = Annotated[bool, Option("Print JSON instead of tables.", flags="--json")]


def options_of(
    function: Callable[..., Any] | None = None, **defaults: Any
) -> Callable[[Command], Command]:
    """Give a command its own declared options, and those of `function` as `**arguments`.

    If either takes `**reading`, the options for reading posts are added. `defaults` replace the
    function's own, and `...` makes an option required. Options that stay unset are not passed.
    """

    def decorate(command: Command) -> Command:
        declared = declared_options(function) if function else {}
        declared |= declared_options(command)
        if "reading" in signature(function or command).parameters:
            declared |= declared_options(ReadOptions)

        @wraps(command)
        def run(**typed: Any) -> None:
            given = {name: value for name, value in typed.items() if value not in (None, [])}
            command(**{name: _parsed(declared[name], value) for name, value in given.items()})

        parameters = [
            _for_typer(one, defaults.get(name, one.default)) for name, one in declared.items()
        ]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate


def _flags(parameter: Parameter) -> list[str]:
    return option_of(parameter).flags.split() or ["--" + parameter.name.replace("_", "-")]


def _for_typer(parameter: Parameter, default: Any) -> Parameter:
    kind, option = get_args(parameter.annotation)
    shown = {"help": option.help, "metavar": option.metavar, "rich_help_panel": option.panel}
    if option.positional:
        info = typer.Argument(**shown, show_default=False)
    else:
        info = typer.Option(*_flags(parameter), **shown, min=option.least)
    if default is ...:
        default = Parameter.empty
    elif default is not Parameter.empty and not isinstance(default, str | int | Path):
        default = None  # the function's own, such as (), then applies
    annotation = Annotated[option.typed_as or kind, info]  # type: ignore[valid-type]
    return Parameter(parameter.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _parsed(parameter: Parameter, value: Any) -> Any:
    parse = option_of(parameter).parse
    try:
        return parse(value) if parse else value
    except ValueError as error:
        raise UsageError(f"{_flags(parameter)[-1]} takes {error}.") from None
