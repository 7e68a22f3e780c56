"""All that programs may rely on, as an outline."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from typer.main import get_command

import topicwire
import topicwire.client
from tests.promises.outline import Part, outline_of_api, part_of
from topicwire.api.app import create_app
from topicwire.cli.main import app
from topicwire.service.config import ServerConfig
from topicwire.service.process.metrics import REGISTRY
from topicwire.service.service import Service

_PROTOCOLS = {"__init__", "__enter__", "__exit__", "__iter__", "__next__", "__len__"}


def present_interface():
    outline = outline_of_api(create_app(Service(ServerConfig(redis_url="unix:///never-opened"))).openapi())
    for module in (topicwire, topicwire.client):
        for name in module.__all__:
            outline |= describe(f"python {module.__name__}.{name}", getattr(module, name))
    for name, command in get_command(app).commands.items():
        outline |= _command(f"command {name}", command)
    for name, setting in ServerConfig.model_fields.items():
        outline[f"setting TOPICWIRE_{name.upper()}"] = {"value": Part(facts=_default(setting.default))}
    outline |= {f"error {code}": {} for code in _error_codes()}
    return outline | {f"metric {metric.name}": {} for metric in REGISTRY.collect() if "topicwire" in metric.name}


def describe(subject, thing):
    """A function's line has its arguments. A class's line has its attributes, and each method has a line of its own."""
    if not inspect.isclass(thing):
        return {f"{subject}()": _arguments(thing)} if callable(thing) else {subject: {}}
    outline = _class(subject, thing)
    if issubclass(thing, Exception):
        outline[subject]["(exception)"] = Part()
    if issubclass(thing, BaseModel):
        outline[f"{subject}()"] = _arguments(thing)
    return outline


def _class(subject, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("topicwire.")]
    names = {name for base in ours for name in vars(base) if not name.startswith(("_", "model_")) or name in _PROTOCOLS}
    fields = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    attributes = dict(re.findall(r"self\.([a-z]\w*) = (\w*)", inspect.getsource(kind)))
    methods = {name for name in names - fields - attributes.keys() if callable(getattr(kind, name))}
    outline = {subject: {name: Part() for name in sorted({*names, *fields, *attributes} - methods)}}
    for name in methods:
        outline |= describe(f"{subject}.{name}", getattr(kind, name))
    for name, maker in attributes.items():
        # One such as `Client.feeds` has methods, but users never construct it.
        if inspect.isclass(made := getattr(inspect.getmodule(kind), maker, None)):
            inner = _class(f"{subject}.{name}", made)
            outline |= {key: parts for key, parts in inner.items() if key != f"{subject}.{name}.__init__()"}
    return outline


def _arguments(function):
    parts = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_open = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        place = {} if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD) else {"at": position}
        is_required = parameter.default is parameter.empty and not is_open
        parts[parameter.name] = Part(is_required, facts=place | _default(parameter.default))
    return {name: part for name, part in parts.items() if name != "self"}


def _command(subject, command):
    outline = {subject: {flag: _option(one) for one in command.params for flag in (*one.opts, *one.secondary_opts)}}
    for name, inner in getattr(command, "commands", {}).items():
        outline |= _command(f"{subject} {name}", inner)
    return outline


def _option(option):
    kind = option.type_descriptor.annotation
    schema = {"type": "flag" if getattr(option, "is_flag", False) else "value"} | _default(option.default)
    extras = {"variable": option.envvar, "enum": list(get_args(kind)) if get_origin(kind) is Literal else None}
    return part_of(schema | {name: value for name, value in extras.items() if value}, option.required)


def _default(value):
    return {"default": value} if value is None or type(value) in (bool, int, float, str) else {}


def _error_codes():
    """They stand after a status, wherever a problem is made."""
    sources = (file.read_text() for file in (Path(topicwire.__file__).parent / "api").rglob("*.py"))
    return sorted({code for source in sources for code in re.findall(r'\(\s*[45]\d\d,\s*"([a-z_]+)"', source)})
