"""The app's formats, its choice between a drawing and a table, and its selections. No browser."""

import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("tables", ["app_charts.mjs", "app_filters.mjs"])
def test_the_tables_hold(tables):
    done = subprocess.run(["node", Path(__file__).with_name(tables)],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
