"""Shows facet-desktop at work on the sample app. ./bootstrap demo desktop runs this."""

import tempfile
import textwrap
from pathlib import Path
from typing import Any

from support import BUILD
from support.chromium import App, Desktop
from support.showing import as_json, bold, heading, stop_on_signals


def tour(desktop: Desktop) -> None:
    def show(tool: str, **arguments: Any) -> None:
        text = desktop.call(tool, **arguments).text
        print(f"\n  {bold(tool)} {as_json(arguments)}\n{textwrap.indent(text, '    ')}")

    heading("1. Look", "The first call starts a headless Chromium, which has no debugging port.")
    show("get_window_info")
    show("inspect_dom", selector="form", interactiveOnly=True)
    heading("2. Fill in a form", "A password is typed, and not repeated.")
    show("type_text", selector="#user", text="Ada")
    show("type_text", selector="#secret", text="correct horse")
    show("send_keys", keys=["Enter"])
    show("inspect_dom", selector="#outcome")
    heading("3. Click", "Shadow roots and frames are searched too. A question is dismissed unless "
            "the call accepts it, and a click that could not work is an error.")
    for text in "In the shadow", "Press near", "Erase", "Under":
        show("click", text=text, waitMs=0)
    heading("4. What went wrong, and what is refused",
            "The console has uncaught errors too. The tools keep to the app's own site.")
    show("get_console_logs", level="error")
    show("navigate", url="file:///etc/passwd")
    show("evaluate_js", code="document.cookie")
    desktop.screenshot().save(BUILD / "desktop.png")
    print(f"\n  {bold('take_screenshot')} gave {BUILD / 'desktop.png'}")


if __name__ == "__main__":
    stop_on_signals()
    with App() as app, tempfile.TemporaryDirectory(prefix="facet-demo-") as folder:
        with Desktop(Path(folder), "--launch", app.url) as running:
            tour(running)
    print("\nAll stopped. docs/desktop.md says how to drive your own app.")
