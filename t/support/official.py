"""One call by an official TypeScript client, as t/interop/client.mjs describes it."""

import json
import subprocess
from typing import Any

from . import TOP, Json
from .process import PATIENCE, assert_no_sanitizer_report


def call_officially(**job: Any) -> Json:
    done = subprocess.run(["node", TOP / "t/interop/client.mjs", json.dumps(job)],
                          capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0, done.stderr
    return dict(json.loads(done.stdout))
