"""Runs the benchmarks that are named, or all but the soak. See docs/performance.md."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from support.process import allow_many_files

from . import (charts, dashboard_data, distinct, dropdown, engines, large, large_site, sessions,
               soak, sql, tools, words, workspaces)

stack = ExitStack()
large_cluster = cache(lambda: stack.enter_context(large_site.built()))

BENCHMARKS: dict[str, Callable[[], int]] = {
    "dropdown": dropdown.main, "distinct": distinct.main, "sessions": sessions.main,
    "soak": soak.main, "words": words.main, "workspaces": workspaces.main, "charts": charts.main,
    "dashboard": dashboard_data.main, "sql": sql.main, "engines": engines.main,
    "large": lambda: large.main(large_cluster()), "tools": lambda: tools.main(large_cluster())}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"bench: no benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
chosen = sys.argv[1:] or [name for name in BENCHMARKS if name != "soak"]
allow_many_files()
with stack:
    sys.exit(max([BENCHMARKS[name]() for name in chosen]))
