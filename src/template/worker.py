"""Renders Superset's templates for facetd, which embeds this file.

Each line of standard input is a job, {text, context, answers}, and gets one line in reply:
{text, read, removed}, {question} or {error, unknown}. One with "spent" asks for a new worker.
Text that follows from the context alone comes with "depends": the parts, and the variables, used.
Nothing outlives a job but compiled templates, which a template cannot reach.
"""

import json
import math
import resource
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from jinja2 import DebugUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

MAX_OUTPUT_BYTES = 1 << 20
MAX_ERROR_CHARACTERS = 400
MAX_CACHED_TEMPLATES = 512
MAX_CACHED_CHARACTERS = 8 << 20
MAX_GROWTH_KIB = 64 << 10
NO_TIME_RANGE = "No filter"
NULL_OPERATORS = ("IS NULL", "IS NOT NULL")


class RenderError(Exception):
    """The template cannot be rendered as Superset would render it."""


class Unknown(RenderError):
    """It uses a name that only Superset may have."""


class Question(BaseException):
    """Abandons the render until the daemon has answered. It is no error for Jinja to dress up."""


class Spelling(NamedTuple):
    """An engine's literals. Dates and timestamps are formats of ISO 8601 text."""

    doubled: str = "'"
    date: str = "DATE '{}'"
    timestamp: str = "TIMESTAMP '{}'"

    def escape(self, text: str) -> str:
        return str.translate(text, {ord(one): one * 2 for one in self.doubled})

    def literal(self, value: object) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, str):
            return f"'{self.escape(value)}'"
        if isinstance(value, (int, LongNumber)) or (
                isinstance(value, float) and math.isfinite(value)):
            return str(value)
        raise RenderError(f"where_in cannot write this {type(value).__name__} as SQL")

    def moment(self, value: datetime, sql_type: str) -> str | None:
        if sql_type.lower().startswith(("timestamp", "datetime")):
            return self.timestamp.format(value.isoformat(" ", "microseconds"))
        if sql_type.lower().startswith("date"):
            return self.date.format(value.date().isoformat())
        return None

    def listed(self, values: Any) -> str:
        return f"({', '.join(map(self.literal, values))})"


class LongNumber(float):
    """A number with more digits than a float holds. It prints with all of them."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def read_fraction(text: str) -> float:
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else LongNumber(text)


def plain(value: Any) -> Any:
    """A copy in JSON's types, which is all that Superset lets a macro return."""
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key if isinstance(key, str) else json.dumps(key): plain(item)
                for key, item in value.items()}
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise RenderError(f"a macro cannot return this {type(value).__name__}")


def holds_long_number(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return any(map(holds_long_number, value))
    return isinstance(value, LongNumber)


def to_json(value: object, **options: Any) -> str:
    if holds_long_number(value):
        raise RenderError("tojson would round a number")
    return json.dumps(value, **options)


def to_datetime(value: str | None, format: str = "%Y-%m-%d %H:%M:%S") -> datetime | None:
    return datetime.strptime(value.strip("'\""), format) if value else None


def read_dataset_id(value: object) -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit():
        return int(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    raise RenderError("a dataset's id must be a whole number")


class TimeFilter:
    def __init__(self, from_expr: str | None, to_expr: str | None, time_range: str) -> None:
        self.from_expr, self.to_expr, self.time_range = from_expr, to_expr, time_range


class Context:
    """Notes which of its parts are read."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts
        self.used: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.used.add(name)
        return self.parts[name]


class Macros:
    """Superset's macros, for one job. Templates rely on the names of the parameters."""

    NAMES = ("current_user_id", "current_username", "current_user_email", "current_user_roles",
             "current_user_rls_rules", "url_param", "cache_key_wrapper", "filter_values",
             "get_filters", "get_time_filter", "dataset", "metric")

    def __init__(self, job: dict[str, Any], spelling: Spelling) -> None:
        self.job = job
        self.context = Context(job["context"])
        self.spelling = spelling
        self.release = self.context["release"]
        self.read: dict[str, None] = {}
        self.removed: dict[str, None] = {}

    def ask(self, **question: object) -> Any:
        for known in self.job["answers"]:
            if known["question"] == question:
                return known["answer"]
        raise Question(question)

    def filters_on(self, column: object) -> list[dict[str, Any]]:
        if not isinstance(column, str):
            return []
        self.read[column] = None
        return [one for one in self.context["filters"] if one["col"] == column]

    def current_user_id(self, add_to_cache_keys: bool = True) -> int | None:
        return self.context["user"]["id"] or None

    def current_username(self, add_to_cache_keys: bool = True) -> str | None:
        return self.context["user"]["username"] or None

    def current_user_email(self, add_to_cache_keys: bool = True) -> str | None:
        return self.context["user"]["email"] or None

    def current_user_roles(self, add_to_cache_keys: bool = True) -> list[str] | None:
        return sorted(self.context["user"]["roles"]) or None

    def current_user_rls_rules(self) -> list[str] | None:
        return sorted(self.context["user"]["rls_rules"]) or None

    def cache_key_wrapper(self, key: object) -> Any:
        return plain(key)

    def url_param(self, param: str, default: object = None, add_to_cache_keys: bool = True,
                  escape_result: bool = True) -> Any:
        value = self.context["url_params"].get(param, default)
        if not (value and escape_result):
            return plain(value)
        if not isinstance(value, str):
            raise RenderError("url_param can only escape text")
        return self.spelling.escape(value)

    def escaped(self, value: object) -> object:
        if isinstance(value, list):
            return [self.escaped(item) for item in value]
        return self.spelling.escape(value) if isinstance(value, str) else value

    def lists_without_value(self, operator: str | None) -> bool:
        if operator in NULL_OPERATORS and self.release["null_filters"] is None:
            raise Unknown(f"whether get_filters gives {operator} depends on the release")
        return operator in NULL_OPERATORS and bool(self.release["null_filters"])

    def get_filters(self, column: str, remove_filter: bool = False) -> list[dict[str, Any]]:
        found = []
        for one in self.filters_on(column):
            operator = one["op"].upper() if one.get("op") else None
            if not (value := plain(one.get("val"))) and not self.lists_without_value(operator):
                continue
            if operator in ("IN", "NOT IN") and not isinstance(value, list):
                value = [value]
            found.append({"op": operator, "col": column, "val": value})
            # Not every revision has this key, and a template may print the whole entry.
            if "escaped_val" in self.job["text"]:
                if not self.release["escaped_val"]:
                    raise unknown("key", "escaped_val")
                found[-1]["escaped_val"] = self.escaped(value)
        if found and remove_filter:
            self.removed[column] = None
        return found

    def filter_values(self, column: str, default: object = None,
                      remove_filter: bool = False) -> list[Any]:
        values = []
        for one in self.get_filters(column, remove_filter):
            if one["val"]:
                values += one["val"] if isinstance(one["val"], list) else [one["val"]]
        return [plain(default)] if default and not values else values

    def get_time_filter(self, column: str | None = None, default: str | None = None,
                        target_type: str | None = None, strftime: str | None = None,
                        remove_filter: bool = False) -> TimeFilter:
        text = self.context["time_range"]
        own = [one for one in self.filters_on(column or None) if one["op"] == "TEMPORAL_RANGE"]
        if column and own:
            text = own[0].get("val")
            if remove_filter:
                self.removed[column] = None
            if not (target_type or strftime):
                target_type = self.context["column_types"].get(column)
        if not text or text == NO_TIME_RANGE:
            text = default or NO_TIME_RANGE
        if text == NO_TIME_RANGE:
            return TimeFilter(None, None, text)
        if not isinstance(text, str):
            raise RenderError("a time range must be text")

        def spell(bound: str | None) -> str | None:
            if bound is None:
                return None
            moment = datetime.fromisoformat(bound)
            if strftime:
                return moment.strftime(strftime)
            return self.spelling.moment(moment, target_type or "")

        start, end = self.ask(macro="time_range", text=text)
        return TimeFilter(spell(start), spell(end), text)

    def dataset(self, dataset_id: object, include_metrics: bool = False,
                columns: object = None) -> Any:
        names = plain(columns) if columns else None
        if names and not (isinstance(names, list) and all(isinstance(n, str) for n in names)):
            raise RenderError("the columns of dataset() must be a list of names")
        return self.ask(macro="dataset", id=read_dataset_id(dataset_id),
                        include_metrics=bool(include_metrics), columns=names)

    def metric(self, metric_key: object, dataset_id: object = None) -> Any:
        if not isinstance(metric_key, str):
            raise RenderError("a metric's name must be text")
        return self.ask(macro="metric", name=metric_key,
                        id=read_dataset_id(dataset_id) if dataset_id else None)


def unknown(kind: str, name: str) -> RenderError:
    return Unknown(f"the template uses the unknown {kind} {name!r}, which may be the site's own")


class KnownUndefined(DebugUndefined):
    """Superset's undefined value, but never for a plain name.

    The syntax tree does not show whether a name that the template sets is read before that, as
    in `{% set tenant = tenant | default(0) %}`.
    """

    __slots__ = ()

    def __init__(self, *arguments: Any, **details: Any) -> None:
        if not arguments and details.keys() == {"name"}:
            raise unknown("name", details["name"])
        super().__init__(*arguments, **details)


class Flavour(NamedTuple):
    """An engine's literals, and the names that the release lacks or the site has redefined."""

    spelling: Spelling
    lacking: frozenset[str]


@cache
def environment_for(flavour: Flavour) -> SandboxedEnvironment:
    def where_in(values: Any, mark: object = None, default_to_none: object = None) -> str | None:
        """Superset still accepts `mark`, and it has no effect there either."""
        if default_to_none is not None and "default_to_none" in flavour.lacking:
            raise unknown("argument", "default_to_none")
        listed = flavour.spelling.listed(values)
        return None if default_to_none and listed == "()" else listed

    environment = SandboxedEnvironment(undefined=KnownUndefined)
    environment.filters["where_in"] = where_in
    if "to_datetime" not in flavour.lacking:
        environment.filters["to_datetime"] = to_datetime
    environment.policies["json.dumps_function"] = to_json
    return environment


# Filters that take the name of a filter or test, and which argument that is.
NAMING_FILTERS = {"map": ("filter", 0), "select": ("test", 0), "reject": ("test", 0),
                  "selectattr": ("test", 1), "rejectattr": ("test", 1)}

# What Jinja itself defines inside loops, macros and blocks.
IMPLICIT_NAMES = {"loop", "caller", "varargs", "kwargs", "self", "super"}


def filters_and_tests(tree: nodes.Template) -> Iterator[tuple[str, str]]:
    for test in tree.find_all(nodes.Test):
        yield "test", test.name
        if test.name in ("filter", "test") and isinstance(test.node, nodes.Const):
            yield test.name, test.node.value
    for call in tree.find_all(nodes.Filter):
        yield "filter", call.name
        if call.name in NAMING_FILTERS:
            kind, position = NAMING_FILTERS[call.name]
            for argument in call.args[position:position + 1]:
                if isinstance(argument, nodes.Const):
                    yield kind, argument.value


def free_names(tree: nodes.Template) -> set[str]:
    """Those that it reads and never sets. Jinja's own search also lists names set in an `if`."""
    names = list(tree.find_all(nodes.Name))
    defined = {name.name for name in names if name.ctx != "load"}
    defined.update(macro.name for macro in tree.find_all(nodes.Macro))
    return {name.name for name in names} - defined - IMPLICIT_NAMES


def names_if_steady(tree: nodes.Template) -> list[str] | None:
    """All names that it holds; None if it can reach chance or, through a datetime, the clock."""
    names = {name.name for name in tree.find_all(nodes.Name)}
    filters = {call.name for call in tree.find_all(nodes.Filter)}
    # map calls any filter, by a name that may be computed.
    if "lipsum" in names or filters & {"random", "to_datetime", "map"}:
        return None
    return sorted(names)


class Compiled(NamedTuple):
    template: Template
    needs: set[str]
    steady_names: list[str] | None
    size: int


def compile_template(flavour: Flavour, text: str) -> Compiled:
    environment = environment_for(flavour)
    tree = environment.parse(text)
    for kind, name in filters_and_tests(tree):
        if name not in (environment.filters if kind == "filter" else environment.tests):
            raise unknown(kind, name)
    needs = free_names(tree) - ({*environment.globals, *Macros.NAMES} - flavour.lacking)
    source = environment.compile(tree, raw=True)
    template = Template.from_code(
        environment, compile(source, "<template>", "exec"), environment.make_globals(None))
    return Compiled(template, needs, names_if_steady(tree), len(text) + len(source))


class Cache:
    """The templates used most lately."""

    def __init__(self) -> None:
        self.entries: dict[tuple[Flavour, str], Compiled] = {}
        self.size = 0

    def get(self, flavour: Flavour, text: str) -> Compiled:
        compiled = self.entries.pop((flavour, text), None)
        if compiled is None:
            compiled = compile_template(flavour, text)
            self.size += compiled.size
        self.entries[flavour, text] = compiled
        while len(self.entries) > MAX_CACHED_TEMPLATES or self.size > MAX_CACHED_CHARACTERS:
            self.size -= self.entries.pop(next(iter(self.entries))).size
        return compiled


def render(job: dict[str, Any], templates: Cache) -> dict[str, object]:
    release = job["context"].setdefault("release", {})
    lacking = frozenset(name for name, has in release.items() if not has).union(
        job["context"].get("addons", []))
    spelling = Spelling(**job["context"].get("literals", {}))
    compiled = templates.get(Flavour(spelling, lacking), job["text"])
    variables = job["context"]["variables"]
    if missing := compiled.needs.difference(variables):
        raise unknown("name", min(missing))
    macros = Macros(job, spelling)
    functions: dict[str, Callable[..., object]] = {
        name: getattr(macros, name) for name in Macros.NAMES if name not in lacking}
    output = bytearray()
    for piece in compiled.template.generate(variables | functions):
        output += piece[:MAX_OUTPUT_BYTES + 1].encode()
        if len(output) > MAX_OUTPUT_BYTES:
            raise RenderError(f"the template's output is longer than {MAX_OUTPUT_BYTES} bytes")
    reply: dict[str, object] = {
        "text": output.decode(), "read": list(macros.read), "removed": list(macros.removed)}
    if compiled.steady_names is not None and not job["answers"]:
        reply["depends"] = {"parts": sorted(macros.context.used),
                            "variables": compiled.steady_names}
    return reply


def describe(error: Exception) -> str:
    if isinstance(error, RenderError):
        return str(error)
    if isinstance(error, MemoryError):
        return "the template needs too much memory"
    if isinstance(error, TemplateSyntaxError):
        return f"line {error.lineno} of the template: {error.message}"
    return f"the template failed: {type(error).__name__}: {error}"


def answer(line: bytes, templates: Cache) -> dict[str, object]:
    try:
        return render(json.loads(line.decode(), parse_float=read_fraction), templates)
    except Question as question:
        return {"question": question.args[0]}
    except Exception as error:
        return {"error": describe(error)[:MAX_ERROR_CHARACTERS],
                "unknown": isinstance(error, Unknown)}


def send(reply: dict[str, object]) -> None:
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()


def peak_memory_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    templates = Cache()
    most_memory = peak_memory_kib() + MAX_GROWTH_KIB
    send({})
    for line in sys.stdin.buffer:
        reply = answer(line, templates)
        # What a greedy template leaves behind would count against the next one.
        if peak_memory_kib() > most_memory:
            reply["spent"] = True
        send(reply)


if __name__ == "__main__":
    main()
