"""Runs the benchmarks that are named, or all. docs/performance.md has their methods."""

import sys

from . import dropdown, sessions, soak, words

BENCHMARKS = {"dropdown": dropdown.main, "sessions": sessions.main, "soak": soak.main,
              "words": words.main}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"bench: no benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
sys.exit(max([BENCHMARKS[name]() for name in sys.argv[1:] or BENCHMARKS]))
