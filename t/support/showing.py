"""What the demos share."""

import json
import shutil
import signal
import sys
import textwrap

WIDTH = min(shutil.get_terminal_size().columns, 100)
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def bold(text: str) -> str:
    return f"\033[1m{text}\033[0m" if sys.stdout.isatty() else text


def heading(title: str, explanation: str) -> None:
    print(f"\n{bold(title)}\n{textwrap.fill(explanation, WIDTH)}")


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def stop_once(number: int, _: object) -> None:
    """Unwinds to stop the servers. A second Ctrl-C must not cut that short."""
    for one in STOP_SIGNALS:
        signal.signal(one, signal.SIG_IGN)
    sys.exit(128 + number)


def stop_on_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, stop_once)
