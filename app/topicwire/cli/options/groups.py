"""Options that several commands share, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of `build`, and passes what that returns as the argument `name`."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            built = build(**{option: arguments.pop(option) for option in shared})
            command(**arguments, **{name: built})

        own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in [*own, *shared.values()]]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
