"""The real Apache Superset, running on the fixture."""

import os
import re
from pathlib import Path

from . import CACHE, FIXTURES
from .postgres import Database
from .process import Server


def program(name: str) -> Path:
    path = CACHE / "superset-4.1" / "bin" / name
    if not path.exists():
        raise FileNotFoundError("Superset is not installed: run ./bootstrap bench or interop")
    return path


def environment(folder: Path, metadata: Database, settings: str = "") -> dict[str, str]:
    """In which Superset's programs use this metadata. `settings` amends superset_config.py."""
    config = folder / "superset_config.py"
    config.write_text((FIXTURES / "superset_config.py").read_text() + settings)
    return {"PATH": os.defpath, "HOME": str(folder), "TZ": "UTC", "PYTHONWARNINGS": "ignore",
            "SUPERSET_CONFIG_PATH": str(config), "SUPERSET_METADATA_URI": metadata.superuser_uri}


class Superset:
    """Under gunicorn; use it in a `with` block."""

    def __init__(self, folder: Path, metadata: Database, settings: str = "",
                 workers: int = 1) -> None:
        self.environment = environment(folder, metadata, settings)
        self.server = Server(
            [program("gunicorn"), "--bind=127.0.0.1:0", "--timeout=120", f"--workers={workers}",
             "superset.app:create_app()"],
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
