"""Runs the benchmarks that are named, or all but the soak. See docs/performance.md."""

import sys

from . import distinct, dropdown, sessions, soak, words, workspaces

BENCHMARKS = {"dropdown": dropdown.main, "distinct": distinct.main, "sessions": sessions.main,
              "soak": soak.main, "words": words.main, "workspaces": workspaces.main}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"bench: no benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
chosen = sys.argv[1:] or [name for name in BENCHMARKS if name != "soak"]
sys.exit(max([BENCHMARKS[name]() for name in chosen]))
