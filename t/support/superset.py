"""The real Apache Superset, running on the fixture."""

import os
import re
from pathlib import Path

from . import CACHE, FIXTURES
from .postgres import Database
from .process import Server


# Collecting garbage is much of the cost of starting and ending one of Superset's programs.
SELDOM_COLLECT = """
import atexit, gc
gc.set_threshold(500_000)
atexit.register(gc.freeze)
"""


def program(name: str) -> Path:
    path = CACHE / "superset-4.1" / "bin" / name
    if not path.exists():
        raise FileNotFoundError("Superset is not installed: run ./bootstrap bench or interop")
    return path


def environment(folder: Path, metadata: Database, settings: str = "",
                tuned: bool = True) -> dict[str, str]:
    """In which Superset's programs use this metadata. `settings` amends superset_config.py."""
    config = folder / "superset_config.py"
    config.write_text((FIXTURES / "superset_config.py").read_text()
                      + (SELDOM_COLLECT if tuned else "") + settings)
    return {"PATH": os.defpath, "HOME": str(folder), "TZ": "UTC", "PYTHONWARNINGS": "ignore",
            "SUPERSET_CONFIG_PATH": str(config), "SUPERSET_METADATA_URI": metadata.superuser_uri}


class Superset:
    """Under gunicorn; use it in a `with` block.

    Unless it is `tuned`, to cost the tests less, it runs as a site's would.
    """

    def __init__(self, folder: Path, metadata: Database, settings: str = "",
                 workers: int = 1, tuned: bool = True, threads: int = 1) -> None:
        self.environment = environment(folder, metadata, settings, tuned)
        tuning = [f"--config={FIXTURES / 'gunicorn_tuning.py'}"] if tuned else []
        # A worker without threads closes each connection too.
        threading = [f"--threads={threads}", "--keep-alive=0"] if threads > 1 else []
        self.server = Server(
            [program("gunicorn"), "--bind=127.0.0.1:0", "--timeout=120", f"--workers={workers}",
             *tuning, *threading, "superset.app:create_app()"],
            folder / "superset.log", env=self.environment)
        # From here on, a request waits in the socket's queue until the worker has loaded.
        self.url = self._logged(r"Listening at: (\S+) ")
        self.worker_pid = int(self._logged(r"Booting worker with pid: (\d+)\n"))

    def _logged(self, pattern: str) -> str:
        return self.server.wait_until("start", lambda: re.search(pattern, self.server.log))[1]

    def __enter__(self) -> "Superset":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()
