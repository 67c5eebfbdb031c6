"""A facetd.conf and its secret files, as they grow."""

import base64
import codecs
import re
from collections.abc import Collection
from pathlib import Path


class Draft:
    """Nothing is printed or written if the draft has errors.

    A draft for `facetd setup` carries its secrets in its text. It also leaves Superset's address
    and the way to sign in to that command.
    """

    def __init__(self, folder: Path, is_for_setup: bool) -> None:
        self.folder = folder
        self.is_for_setup = is_for_setup
        self.sections: dict[str, list[str]] = {
            name: [] for name in ("server", "superset", "auth", "warehouse", "tools", "secrets")}
        self.secrets: dict[Path, bytes] = {}
        self.errors: list[str] = []
        self.notes: list[str] = []

    def refuse(self, source: str, why: str) -> None:
        self.errors.append(f"{source}: {why}")

    def note(self, section: str, text: str) -> None:
        self.notes.append(text)
        self.sections[section].append(f"# {' '.join(text.split())}")

    def put(self, setting: str, value: object, source: str) -> None:
        """`setting` is SECTION.NAME, and `source` is what to blame for the value."""
        if value is None or value == "":
            return
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        self._add(setting, self._quoted(text, r"""^[\s"']|[#;]|\s$""", source), source)

    def put_names(self, setting: str, names: Collection[str], source: str) -> None:
        if names:
            self._add(setting, ", ".join(self._quoted(name, r"[^\w ]|^ | $", source)
                                         for name in names), source)

    def _quoted(self, text: str, awkward: str, source: str) -> str:
        if not re.search(awkward, text):
            return text
        mark = "'" if '"' in text else '"'
        if mark in text:
            self.refuse(source, "facetd.conf cannot hold both kinds of quote")
        return mark + text + mark

    def _add(self, setting: str, text: str, source: str) -> None:
        section, name = setting.split(".")
        if re.search(r"[\x00-\x1f\x7f]", text):
            return self.refuse(source, "facetd.conf cannot hold a control character")
        self.sections[section].append(f"{name} = {text}")

    def put_number(self, setting: str, value: object, source: str, least: int, most: int) -> None:
        if value is None or (re.fullmatch("[0-9]+", str(value))
                             and least <= int(str(value)) <= most):
            self.put(setting, value, source)
        else:
            self.refuse(source, f"facetd needs a whole number from {least} to {most}")

    def put_secret(self, setting: str, value: str | bytes | None, source: str,
                   least: int = 0) -> None:
        secret = value.encode() if isinstance(value, str) else value or b""
        if len(secret) < least:
            self.refuse(source, f"facetd needs a key of at least {least} bytes")
        elif secret:
            path = self.folder / setting.split(".")[1].removesuffix("_file").replace("_", "-")
            # facetd drops one byte-order mark and one final line end, so give it spares.
            self.secrets[path] = ((codecs.BOM_UTF8 if secret.startswith(codecs.BOM_UTF8) else b"")
                                  + secret + (b"\r\n" if secret.endswith((b"\r", b"\n")) else b""))
            self.put(setting, path, "--secrets")
            if self.is_for_setup:
                self.put(f"secrets.{setting.split('.')[1]}",
                         base64.b64encode(self.secrets[path]).decode(), source)

    def text(self) -> str:
        return "\n\n".join("\n".join([f"[{name}]", *lines])
                           for name, lines in self.sections.items() if lines)
