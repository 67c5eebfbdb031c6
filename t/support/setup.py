"""Runs `facetd setup` as the documentation prints it, beside a Superset of the tests."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from . import TOP
from .facetd import FACETD
from .process import PATIENCE, assert_no_sanitizer_report
from .superset import Superset, program


def printed_arguments(page: str) -> list[str]:
    text = (TOP / page).read_text(encoding="utf-8").replace("\\\n", "")
    [command] = re.findall(r"(?m)^sudo facetd (setup .*)", text)
    return shlex.split(command, comments=True)


def set_up(config: Path, superset: Superset, *more: str, page: str = "README.md",
           addresses: Mapping[str, str] | None = None) -> str:
    """Agrees, at a terminal, to what it proposes. Returns what it printed."""
    ours = {"--python": str(program("python")), "--url": superset.url,
            "--superset-config": superset.environment["SUPERSET_CONFIG_PATH"], **(addresses or {})}
    printed = printed_arguments(page)
    arguments = [ours.get(option, word) for option, word in zip(["", *printed], printed)]
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"y\n")
        done = subprocess.run(
            [FACETD, "-c", config, *arguments, *more], stdin=terminal, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, encoding="utf-8", timeout=PATIENCE,
            env={"SUPERSET_METADATA_URI": superset.environment["SUPERSET_METADATA_URI"],
                 "PATH": os.defpath, "HOME": str(config.parent), "TZ": "UTC"})
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert_no_sanitizer_report(done.stdout)
    assert done.returncode == 0, done.stdout
    return done.stdout
