#!/usr/bin/env python3
"""Serves, on standard input and output, the MCP tools and prompts of Superset extensions.

It stands in for superset_core's decorators. facetd, which runs it, decides who may call what.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import importlib.util
import inspect
import itertools
import json
import logging
import os
import sys
import traceback
import typing
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TextIO

import anyio
from fastmcp import Context, FastMCP
from fastmcp.exceptions import PromptError, ToolError
from fastmcp.prompts.function_prompt import FunctionPrompt
from fastmcp.server.dependencies import get_context
from fastmcp.tools.function_tool import FunctionTool
from key_value.aio.stores.memory import MemoryStore
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import McpError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, ErrorData, ToolAnnotations
from pydantic import TypeAdapter, ValidationError

PROGRAM = "facetd-python-host"
MAX_THREADS = 64
MAX_STATES = 10_000

Function = Callable[..., Any]
Schema = dict[str, Any]

# Diagnostics, in the form of facetd's own: no received value, and no validator's words.

MAX_ERRORS = 128
MAX_SHOWN = 8
MAX_SEGMENTS = 8
MAX_SEGMENT_LENGTH = 64

OTHER_REASON = "Invalid value; check the field schema"
REASONS = {kind: reason for reason, kinds in {
    "Field required": "missing missing_argument missing_keyword_only_argument",
    "Unexpected argument": "unexpected_keyword_argument",
    "Unexpected field": "extra_forbidden",
    "Expected an integer": "int_type int_parsing",
    "Expected an integer without a fractional part": "int_from_float",
    "Expected a number": "float_type float_parsing decimal_type decimal_parsing",
    "Expected a finite number": "finite_number",
    "Expected a boolean": "bool_type bool_parsing",
    "Expected a string": "string_type",
    "Expected a list": "list_type tuple_type set_type frozen_set_type",
    "Expected an object": "dict_type model_type model_attributes_type dataclass_type",
    "Expected a UUID": "uuid_type uuid_parsing uuid_version",
    "Expected a date": "date_type date_parsing date_from_datetime_parsing"
                       " date_from_datetime_inexact",
    "Expected a datetime": "datetime_type datetime_parsing datetime_from_date_parsing",
    "Must be greater than the allowed minimum": "greater_than",
    "Must be at least the allowed minimum": "greater_than_equal",
    "Must be less than the allowed maximum": "less_than",
    "Must be at most the allowed maximum": "less_than_equal",
    "String is shorter than the allowed minimum": "string_too_short",
    "String exceeds the allowed maximum length": "string_too_long",
    "Too few items for the allowed minimum": "too_short",
    "Too many items for the allowed maximum": "too_long",
    "Expected one of the allowed values": "enum literal_error",
    "Invalid variant": "union_tag_invalid",
    "Variant required": "union_tag_not_found",
}.items() for kind in kinds.split()}
BOUNDS = {
    "greater_than": "exclusiveMinimum", "greater_than_equal": "minimum",
    "less_than": "exclusiveMaximum", "less_than_equal": "maximum",
    "string_too_short": "minLength", "string_too_long": "maxLength",
    "too_short": "minItems", "too_long": "maxItems",
}


def resolve(root: Schema, schema: Any) -> Schema:
    """Looks through references, and through unions of one type and null."""
    if not isinstance(schema, dict):
        return {}
    if "$ref" in schema:
        return resolve(root, root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2]))
    choices = [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]
    return resolve(root, choices[0]) if len(choices) == 1 else schema


def member(schema: Schema, segment: str | int) -> Any:
    """The schema that is declared for a field or a list's item, or None."""
    if isinstance(segment, str):
        is_short = len(segment) <= MAX_SEGMENT_LENGTH
        return schema.get("properties", {}).get(segment) if is_short else None
    if schema.get("type") != "array":
        return None
    leading = schema.get("prefixItems", ())
    return leading[segment] if 0 <= segment < len(leading) else schema.get("items", {})


def locate(root: Schema, location: Sequence[str | int]) -> tuple[list[str], Schema, int | None]:
    """The path to print, its schema and, at an untagged union, how much of `location` that is.

    After a union, Pydantic puts the variant's name in the location.
    """
    path: list[str] = []
    schema = root
    for depth, segment in enumerate(location):
        if "anyOf" in schema:
            return path, schema, depth
        if "oneOf" in schema:
            variant = schema.get("discriminator", {}).get("mapping", {}).get(str(segment))
            if variant is None:
                return path, schema, depth
            schema = resolve(root, {"$ref": variant} if isinstance(variant, str) else variant)
        elif (declared := member(schema, segment)) is not None:
            path.append(str(segment))
            schema = resolve(root, declared)
        else:
            path.append("[field]")
            schema = {}
    return path, schema, None


def reason_for(kind: str, schema: Schema, parent: Schema) -> str:
    """What is allowed comes from the schema, since a validator's own context may hold input."""
    reason = REASONS.get(kind, OTHER_REASON)
    if kind == "string_pattern_mismatch" and "pattern" in schema:
        return f"Invalid value; send text that matches {schema['pattern']}"
    if BOUNDS.get(kind, "") in schema:
        return f"{reason} ({schema[BOUNDS[kind]]})"
    allowed = {
        "Unexpected argument": parent.get("properties"),
        "Unexpected field": parent.get("properties"),
        "Expected one of the allowed values": schema.get("enum"),
        "Invalid variant": schema.get("discriminator", {}).get("mapping"),
        "Variant required": schema.get("discriminator", {}).get("mapping"),
    }.get(reason)
    return f"{reason} (allowed: {', '.join(map(str, allowed))})" if allowed else reason


def error_texts(root: Schema, error: ValidationError) -> Iterator[str]:
    request = resolve(root, member(root, "request"))
    unions = set()
    for item in error.errors(include_url=False, include_context=False, include_input=False):
        location = item["loc"]
        path, schema, union_depth = locate(root, location)
        parent = locate(root, location[:-1])[1]
        reason = reason_for(item["type"], schema, parent)
        if union_depth is not None:
            # Each variant has complaints of its own, but they describe one error.
            if location[:union_depth] in unions:
                continue
            unions.add(location[:union_depth])
            reason = OTHER_REASON
        elif item["type"] == "unexpected_keyword_argument":
            if len(location) > 1:
                reason = reason_for("extra_forbidden", schema, parent)
            elif member(request, location[0]) is not None:
                path = ["request", str(location[0])]
                reason = "Unexpected top-level argument (place under request)"
        yield f"{'.'.join(path[:MAX_SEGMENTS]) or 'arguments'}: {reason}"


def diagnose(name: str, schema: Schema, error: ValidationError) -> str:
    found = list(itertools.islice(error_texts(schema, error), MAX_ERRORS + 1))
    if len(found) > MAX_ERRORS:
        found = ["arguments: Invalid arguments; check the input schema"]
    elif len(found) > MAX_SHOWN:
        found[MAX_SHOWN:] = ["Additional validation errors omitted"]
    return f"Validation error in {name}: {'; '.join(found)}"


# The caller.

class Role(str):
    @property
    def name(self) -> str:
        return str(self)


@dataclass(frozen=True)
class User:
    """What facetd tells of the caller, under the names that Superset's user model has."""

    id: int | None
    username: str
    email: str
    first_name: str
    last_name: str
    roles: list[Role]

    def get_full_name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.username

    def __str__(self) -> str:
        return self.get_full_name()


def caller_of(context: Context) -> User | None:
    caller = getattr(getattr(context.request_context, "meta", None), "facetd/caller", None)
    if caller is None:
        return None
    texts = (caller.get(key) or "" for key in ("username", "email", "first_name", "last_name"))
    username, email, first_name, last_name = texts
    roles = [Role(name) for name in caller.get("roles") or ()]
    return User(caller.get("id"), username, email, first_name, last_name, roles)


def session_of(context: Context) -> str:
    """All callers come through one connection, but must not share what ctx.set_state() keeps."""
    user = caller_of(context)
    return f"user-{user.id}" if user and user.id is not None else f"call-{context.request_id}"


# Calls.

@functools.cache
def threads() -> anyio.CapacityLimiter:
    """Not anyio's default limiter, which the reading and writing of messages wait for."""
    return anyio.CapacityLimiter(MAX_THREADS)


class Crash(Exception):
    """Carries what a function raised, lest it pass for bad arguments or end the host."""


def hosted(function: Function) -> Function:
    """A coroutine function with the same parameters, which FastMCP validates and fills in."""
    async def call(**arguments: Any) -> Any:
        context = get_context()
        setattr(context, "user", caller_of(context))
        bound = functools.partial(function, **arguments)
        try:
            if inspect.iscoroutinefunction(function):
                return await bound()
            result = await anyio.to_thread.run_sync(bound, limiter=threads())
            return await result if inspect.isawaitable(result) else result
        except (ValidationError, SystemExit, anyio.get_cancelled_exc_class()) as error:
            raise Crash from error
        finally:
            # The SDK ends the whole server if a cancelled request is answered after all.
            await anyio.lowlevel.checkpoint_if_cancelled()

    parameters = inspect.signature(function).parameters.values()
    written = {each.name: each.annotation for each in parameters if each.annotation != each.empty}
    hints = typing.get_type_hints(SimpleNamespace(__annotations__=written),
                                  vars(sys.modules[function.__module__]), include_extras=True)
    call.__annotations__ = hints
    setattr(call, "__signature__", inspect.Signature(
        [each.replace(annotation=hints.get(each.name, each.empty)) for each in parameters]))
    return call


@contextmanager
def explained(name: str, schema: Schema) -> Iterator[None]:
    """Lets out only what a caller may read."""
    try:
        yield
    except (ToolError, PromptError):
        raise
    except ValidationError as error:
        raise McpError(ErrorData(code=INVALID_PARAMS, message=diagnose(name, schema, error)))
    except Exception as error:
        error_id = uuid.uuid4().hex[:16]
        cause = error.__cause__ if isinstance(error, Crash) else error
        print(f"error ID {error_id} in {name}:", "".join(traceback.format_exception(cause)),
              sep="\n", end="", file=sys.stderr)
        message = f"Internal error in {name}: error ID {error_id}"
        raise McpError(ErrorData(code=INTERNAL_ERROR, message=message))


class Tool(FunctionTool):
    async def run(self, arguments: dict[str, Any]) -> Any:
        try:
            with explained(self.name, self.parameters):
                return await super().run(arguments)
        except McpError as error:
            raise ToolError(f"Error: {error}")


class Prompt(FunctionPrompt):
    @functools.cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(typing.cast(Any, self.fn))

    async def render(self, arguments: dict[str, Any] | None = None) -> Any:
        """FastMCP's own gives one error for every failure, and names no argument."""
        schema = self.adapter.json_schema()
        values = dict(arguments or {})
        for key, text in values.items():
            # A prompt's arguments are all strings, so lists and objects come as JSON.
            if resolve(schema, member(schema, key)).get("type") in ("array", "object"):
                with suppress(ValueError, RecursionError):
                    values[key] = json.loads(text)
        with explained(self.name, schema):
            return self.convert_result(await self.adapter.validate_python(values))


# Declarations.

class Declarations:
    """The decorators, and what they have been applied to."""

    def __init__(self) -> None:
        self.server = FastMCP(PROGRAM, session_state_store=MemoryStore(
            max_entries_per_collection=MAX_STATES))
        self.owners: dict[tuple[str, str], str] = {}

    def decorator(self, kind: str, first: Function | str | None, name: str | None,
                  description: str | None, add: Callable[[Function, str, str], None]) -> Any:
        def decorate(function: Function) -> Function:
            chosen = first if isinstance(first, str) else name or function.__name__
            if (kind, chosen) in self.owners:
                raise ValueError(f"the {kind} {chosen} is already declared"
                                 f" by {self.owners[kind, chosen]}")
            self.owners[kind, chosen] = f"{function.__module__}.{function.__name__}"
            add(function, chosen,
                description or inspect.getdoc(function) or f"{kind.title()}: {chosen}")
            return function

        return decorate(first) if callable(first) else decorate

    def tool(self, func_or_name: Function | str | None = None, *, name: str | None = None,
             description: str | None = None, tags: Iterable[str] | None = None,
             protect: bool = True, class_permission_name: str | None = None,
             method_permission_name: str | None = None,
             annotations: ToolAnnotations | None = None) -> Any:
        labels = set(tags or ())
        meta: dict[str, Any] = {"facetd/protect": bool(protect)}
        if protect and class_permission_name:
            method = method_permission_name or ("write" if "mutate" in labels else "read")
            meta["facetd/permission"] = {"class": class_permission_name, "method": method}

        def add(function: Function, name: str, description: str) -> None:
            # Without an output schema, what is returned is neither wrapped nor refused.
            self.server.add_tool(Tool.from_function(
                hosted(function), name=name, description=description, tags=labels, meta=meta,
                annotations=annotations, output_schema=None))

        return self.decorator("tool", func_or_name, name, description, add)

    def prompt(self, func_or_name: Function | str | None = None, *, name: str | None = None,
               title: str | None = None, description: str | None = None,
               tags: Iterable[str] | None = None, protect: bool = True) -> Any:
        def add(function: Function, name: str, description: str) -> None:
            self.server.add_prompt(Prompt.from_function(
                hosted(function), name=name, title=title or function.__name__,
                description=description, tags=set(tags or ()),
                meta={"facetd/protect": bool(protect)}))

        return self.decorator("prompt", func_or_name, name, description, add)


def stand_in_for_superset(declarations: Declarations) -> None:
    """Hides a Superset that is installed too, since none of it works outside its application."""
    core, mcp, decorators = modules = [ModuleType(name) for name in (
        "superset_core", "superset_core.mcp", "superset_core.mcp.decorators")]
    exports = {"tool": declarations.tool, "prompt": declarations.prompt,
               "ToolAnnotations": ToolAnnotations}
    vars(core).update(__path__=[], mcp=mcp)
    vars(mcp).update(exports, __path__=[], decorators=decorators)
    vars(decorators).update(exports)
    sys.modules.update({module.__name__: module for module in modules})
    sys.modules["superset"] = typing.cast(ModuleType, None)


def import_file(path: Path) -> None:
    """Imports it as a member of the packages that it is in, with its neighbours in reach."""
    path = (path / "__init__.py" if path.is_dir() else path).resolve(strict=True)
    top = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    name = ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    sys.path.append(str(top))
    found = None
    with suppress(ModuleNotFoundError, ValueError):
        found = importlib.util.find_spec(name)
    if found and found.origin and Path(found.origin).resolve() == path:
        importlib.import_module(name)
        return
    # Another module has the name, as when two extensions each have an mcp_tools.py.
    spec = importlib.util.spec_from_file_location(f"{path.stem}_{len(sys.modules)}", path)
    if spec is None or spec.loader is None:
        raise ImportError("not a Python file")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def load(target: str) -> None:
    """Ends the program if it fails. facetd reports the last line of standard error."""
    try:
        if target.endswith(".py") or os.sep in target:
            import_file(Path(target))
        else:
            importlib.import_module(target)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        missing = error.name if isinstance(error, ImportError) else None
        if missing and missing.partition(".")[0] in ("superset", "superset_core"):
            cause += "; of Superset, only superset_core.mcp.decorators is provided"
        print(f"{PROGRAM}: cannot load {target}: {cause}", file=sys.stderr)
        sys.exit(1)


def take_stdio() -> tuple[TextIO, TextIO]:
    """Moves the protocol to descriptors that neither a module nor its children will use."""
    wire = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return wire


async def serve(server: FastMCP, source: TextIO, sink: TextIO) -> None:
    # FastMCP.run() takes no streams. It is also what prints a banner and checks for updates.
    protocol = server._mcp_server
    async with stdio_server(anyio.wrap_file(source), anyio.wrap_file(sink)) as (reader, writer):
        await protocol.run(reader, writer, protocol.create_initialization_options())


def main() -> None:
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__)
    parser.add_argument("modules", nargs="+", metavar="module",
                        help="a module's name, or the path of its file")
    targets = parser.parse_args().modules
    source, sink = take_stdio()
    # It would log each failure again, with the caller's values.
    logging.getLogger("fastmcp").setLevel(logging.CRITICAL)
    # facetd first tries a newer revision, whose request the SDK refuses in a hundred lines.
    logging.getLogger().addFilter(lambda record: "'server/discover'" not in record.getMessage())
    setattr(Context, "session_id", property(session_of))
    declarations = Declarations()
    stand_in_for_superset(declarations)
    for target in targets:
        load(target)
    if not declarations.owners:
        sys.exit(f"{PROGRAM}: no tool or prompt is declared by {', '.join(targets)}")
    anyio.run(serve, declarations.server, source, sink)


if __name__ == "__main__":
    main()
