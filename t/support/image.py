"""Builds and runs the Dockerfile's image without a container engine. It needs root.

Each stage is a folder, and each command runs there in its own mount and process namespaces.
An instruction that is not understood here is an error.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import TOP
from .process import PATIENCE, Server, wait_for

DEBIAN_RELEASES = {"debian:12-slim": "bookworm"}
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
BUILD_PATIENCE = 900


@dataclass
class Image:
    root: Path
    env: dict[str, str] = field(default_factory=lambda: {"PATH": PATH})
    user: str = "0:0"
    workdir: str = "/"
    entrypoint: list[str] = field(default_factory=list)
    cmd: list[str] = field(default_factory=list)
    healthcheck: list[str] = field(default_factory=list)
    ports: list[int] = field(default_factory=list)

    def path(self, inside: str) -> Path:
        return self.root / os.path.normpath(Path(self.workdir, inside)).lstrip("/")

    def copied_to(self, root: Path) -> "Image":
        subprocess.run(["cp", "--archive", self.root, root], check=True)
        return replace(self, root=root, env=dict(self.env), ports=list(self.ports))


@dataclass
class Mount:
    source: Path
    target: str
    read_only: bool = True


@dataclass
class Container:
    image: Image
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()
    restricted: bool = True  # a read-only root, no capabilities and no new privileges

    def _command(self, arguments: Sequence[str]) -> list[str]:
        root = self.image.root
        user, group = self.image.user.split(":")
        steps: list[list[str | Path]] = [["mount", "--bind", root, root],
                                         ["mount", "-t", "proc", "proc", root / "proc"]]
        for mount in self.mounts:
            steps.append(["mount", "--bind", "--mkdir", "-o", "ro" if mount.read_only else "rw",
                          mount.source, self.image.path(mount.target)])
        limits = []
        if self.restricted:
            steps.append(["mount", "-o", "remount,bind,ro", root])
            limits = ["--no-new-privs", "--bounding-set=-all"]
        steps.append([
            "exec", "chroot", root, "setpriv", f"--reuid={user}", f"--regid={group}",
            "--clear-groups", "--pdeathsig=KILL", *limits,
            "env", "--ignore-environment", f"--chdir={self.image.workdir}",
            *(f"{name}={value}" for name, value in {**self.image.env, **self.env}.items()),
            *arguments])
        return ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec",
                "\n".join(shlex.join(map(str, step)) for step in steps)]

    def run(self, *arguments: str, stdin: str = "",
            timeout: int = PATIENCE) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(self._command(arguments), input=stdin, capture_output=True,
                              encoding="utf-8", timeout=timeout)

    def output(self, *arguments: str, stdin: str = "", timeout: int = PATIENCE) -> str:
        done = self.run(*arguments, stdin=stdin, timeout=timeout)
        assert done.returncode == 0, f"{arguments} failed:\n{done.stdout[-4000:]}{done.stderr}"
        return done.stdout

    @contextmanager
    def serving(self, log: Path) -> Iterator[Server]:
        """Starts the image's own command. At the end, process 1 must obey a SIGTERM."""
        server = Server(self._command(self.image.entrypoint + self.image.cmd), log,
                        stop_signal=signal.SIGKILL)
        try:
            server.wait_until("listen", lambda: "listening on" in server.log)
            yield server
            first = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text()
            os.kill(int(first), signal.SIGTERM)
            wait_for("process 1 to stop", lambda: not Path("/proc", first.strip()).exists())
            assert server.wait() == 0, server.log
        finally:
            server.stop()


def debian_archive() -> str:
    """The one that this machine's apt uses."""
    found = subprocess.check_output(
        ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"], text=True).split()
    assert found, "apt knows no Debian archive: run apt-get update"
    return found[0]


def debian(release: str, root: Path) -> Image:
    """FACETD_DEBIAN_ROOT may name a root that debootstrap made earlier, which is then copied."""
    if earlier := os.environ.get("FACETD_DEBIAN_ROOT"):
        Image(Path(earlier)).copied_to(root)
    else:
        subprocess.run(["debootstrap", "--variant=minbase", release, root, debian_archive()],
                       check=True, timeout=BUILD_PATIENCE)
    (root / "etc/apt/sources.list").write_text(f"deb {debian_archive()} {release} main\n")
    (root / "etc/apt/apt.conf.d/languages").write_text('Acquire::Languages "none";\n')
    (root / "etc/dpkg/dpkg.cfg.d/no-sync").write_text("force-unsafe-io\n")
    shutil.rmtree(root / "var/cache/apt/archives")
    for name in "etc/hosts", "etc/resolv.conf":
        shutil.copy(Path("/", name), root / name)
    return Image(root)


def copy_context(folder: Path) -> Path:
    """The files that .dockerignore lets into the build."""
    everything, *exceptions = re.findall(r"(?m)^[^#\n].*", (TOP / ".dockerignore").read_text())
    assert everything == "*" and all(line.startswith("!") for line in exceptions)
    folder.mkdir()
    paths = [path.relative_to(TOP) for line in exceptions for path in TOP.glob(line[1:])]
    subprocess.run(["cp", "--recursive", "--parents", *paths, folder], cwd=TOP, check=True)
    return folder


def assignment(text: str) -> tuple[str, str]:
    [word] = shlex.split(text)
    name, value = word.split("=", 1)
    return name, value


class Build:
    def __init__(self, folder: Path, **arguments: str) -> None:
        self._folder = folder
        self._given = arguments
        self._context = copy_context(folder / "context")
        self._stages: dict[str, Image] = {}
        self._arguments: dict[str, str] = {}

    def perform(self) -> Image:
        text = re.sub(r"(?m)^\s*#.*\n", "", (TOP / "Dockerfile").read_text()).replace("\\\n", "")
        for keyword, rest in (line.split(maxsplit=1) for line in text.splitlines() if line):
            if keyword == "FROM":
                image = self._begin(*rest.split(" AS "))
            else:
                self._apply(image, keyword, rest)
        assert not self._given, "the Dockerfile has no such arguments"
        return image

    def _begin(self, base: str, name: str = "last") -> Image:
        # An engine passes these to every step without an ARG.
        self._arguments = {name: value for name, value in os.environ.items()
                           if name in ("http_proxy", "https_proxy", "no_proxy")}
        root = self._folder / name
        self._stages[name] = (self._stages[base].copied_to(root) if base in self._stages
                              else debian(DEBIAN_RELEASES[base], root))
        return self._stages[name]

    def _apply(self, image: Image, keyword: str, rest: str) -> None:
        match keyword:
            case "RUN":
                Container(image, self._arguments, restricted=False).output(
                    "/bin/sh", "-c", rest, timeout=BUILD_PATIENCE)
            case "COPY":
                self._copy(image, *rest.split())
            case "ARG":
                name, default = assignment(rest)
                self._arguments[name] = self._given.pop(name, default)
            case "ENV":
                name, value = assignment(rest)
                image.env[name] = value
            case "WORKDIR":
                image.workdir = rest
                image.path(".").mkdir(parents=True, exist_ok=True)
            case "USER":
                image.user = rest
            case "EXPOSE":
                image.ports.append(int(rest))
            case "HEALTHCHECK":
                image.healthcheck = json.loads(rest.partition("CMD")[2])
            case "ENTRYPOINT":
                image.entrypoint = json.loads(rest)
            case "CMD":
                image.cmd = json.loads(rest)
            case _:
                raise NotImplementedError(keyword)

    def _copy(self, image: Image, *words: str) -> None:
        if words[0].startswith("--from="):
            option, name, target = words
            source = self._stages[option.removeprefix("--from=")].root / name.lstrip("/")
        else:
            name, target = words
            source = self._context / name
        if source.is_dir():
            shutil.copytree(source, image.path(target), symlinks=True, dirs_exist_ok=True)
        else:
            if target.endswith("/"):
                image.path(target).mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, image.path(target))
