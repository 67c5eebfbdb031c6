"""The app's formats, its choice between a drawing and a table, and its selections. No browser."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest


@pytest.mark.parametrize("tables", ["app_charts.mjs", "app_filters.mjs"])
def test_the_tables_hold(tables):
    done = subprocess.run(["node", Path(__file__).with_name(tables)],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_two_scripts_declare_one_name():
    """The scripts share one scope, where a later function silently replaces an earlier one."""
    scripts = Path(__file__).parents[2].glob("src/app/*.js")
    names = Counter(name for script in scripts for name in re.findall(
        r"^(?:async )?(?:function|class|const|let) (\w+)", script.read_text(), re.MULTILINE))
    assert "createFilterBar" in names
    assert [name for name, count in names.items() if count > 1] == []
