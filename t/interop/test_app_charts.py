"""The app's formats, and its choice between a drawing and a table. These need no browser."""

import subprocess
from pathlib import Path


def test_the_tables_of_formats_and_plans_hold():
    done = subprocess.run(["node", Path(__file__).with_name("app_charts.mjs")],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
