"""Chromium on a page that hosts facetd's app. It acts inside the app's frame as a person would."""

import base64
import json
from pathlib import Path
from typing import Any

from . import Json
from .chromium import Tab
from .process import wait_for

KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "End": 35, "Home": 36,
             "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
KEY_TEXTS = {"Enter": "\r", " ": " "}
NAMED_ROLES = {"button", "Canvas", "combobox", "dialog", "image", "listbox", "option", "tab",
               "textbox"}

CENTRE = """node => {
    if (!node)
        return null;
    node.scrollIntoView({block: 'nearest', behavior: 'instant'});
    const {x, y, width, height} = node.getBoundingClientRect();
    return width && height ? [x + width / 2, y + height / 2] : null;
}"""


class AppTab(Tab):
    """`problems` collects uncaught errors, and what the frame's policy has blocked."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._frame: int | None = None
        self._top = ""
        super().__init__("--hide-scrollbars")
        self._top = self._call("Page.getFrameTree")["frameTree"]["frame"]["id"]
        self._call("Runtime.enable")
        self._call("Log.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

    def _note(self, event: str, detail: Json) -> None:
        super()._note(event, detail)
        if event == "Runtime.executionContextCreated":
            context = detail["context"]
            self._frame = None if context["auxData"]["frameId"] == self._top else context["id"]
        elif event == "Runtime.executionContextDestroyed":
            if detail["executionContextId"] == self._frame:
                self._frame = None
        elif event == "Runtime.exceptionThrown":
            thrown = detail["exceptionDetails"]
            self.problems.append(thrown.get("exception", {}).get("description", thrown["text"]))
        elif event == "Log.entryAdded" and detail["entry"]["source"] == "security":
            self.problems.append(detail["entry"]["text"])

    def in_host(self, script: str) -> Any:
        return self._evaluate(script)

    def in_app(self, script: str) -> Any:
        wait_for("the app's frame", lambda: self._evaluate("true") and self._frame)
        reply = self._call("Runtime.evaluate", expression=script, contextId=self._frame,
                           returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def until(self, script: str) -> Any:
        """What the script gives in the app, once that is true."""
        def probe() -> Any:
            assert not self.problems, self.problems
            return self.in_app(script)

        try:
            return wait_for(script, probe)
        except TimeoutError as error:
            error.add_note(self.in_app("document.body.innerText"))
            raise

    def point_at(self, element: str) -> None:
        """Clicks with the mouse, once the script finds something that can be seen."""
        x, y = self.until(f"({CENTRE})({element})")
        left, top = self._evaluate(
            "(({x, y}) => [x, y])(document.querySelector('iframe').getBoundingClientRect())")
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=left + x, y=top + y,
                       button="left", clickCount=1)

    def type(self, text: str) -> None:
        self._call("Input.insertText", text=text)

    def keys(self, *names: str) -> None:
        for name in names:
            key = {"key": name, "windowsVirtualKeyCode": KEY_CODES[name]}
            self._call("Input.dispatchKeyEvent", type="keyDown", text=KEY_TEXTS.get(name, ""),
                       **key)
            self._call("Input.dispatchKeyEvent", type="keyUp", **key)

    def unnamed_controls(self) -> list[Json]:
        """What a screen reader would announce without a name."""
        [frame] = self._call("Page.getFrameTree")["frameTree"]["childFrames"]
        nodes = self._call("Accessibility.getFullAXTree", frameId=frame["frame"]["id"])["nodes"]
        controls = [node for node in nodes if node.get("role", {}).get("value") in NAMED_ROLES]
        assert controls
        return [node for node in controls if not node["name"]["value"].strip()]

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                   deviceScaleFactor=scale, mobile=False)

    def photograph(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["data"]))


def find(selector: str, text: str | None = None) -> str:
    """A script for the first element that matches, and that has this text if one is given."""
    test = "true" if text is None else f"one.textContent.trim() === {json.dumps(text)}"
    return f"[...document.querySelectorAll({json.dumps(selector)})].find(one => {test})"
