"""The last commit, installed from its tarball and its packages, with the sources then removed."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import TOP

# Nothing that is tested here depends on the optimiser. configure reads enable_werror as its option.
QUICK = {"DEB_BUILD_OPTIONS": "noopt noautodbgsym", "DEB_CFLAGS_STRIP": "-g",
         "DPKG_DEB_COMPRESSOR_LEVEL": "1", "enable_werror": "yes", "CONFIG_SHELL": "/bin/sh",
         "MAKEFLAGS": f"--silent --jobs={os.cpu_count()}"}
CONFIGURE = "configure -q --disable-dependency-tracking CFLAGS=-O0"


def shell(folder, script):
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, env=os.environ | QUICK,
                                   text=True, timeout=900)


def reuse_objects(compiled, build):
    """Copies what the packages' build made of the same sources, unless its prefix shows."""
    objects = [path.relative_to(compiled) for path in compiled.glob("src/**/*.o")
               if b"/etc/" not in path.read_bytes()]
    # automake's objects depend on these stamps, which must therefore be the older.
    for folder in {build / path.parent for path in objects}:
        (folder / ".deps").mkdir(parents=True, exist_ok=True)
        (folder / ".deps/.dirstamp").touch()
        (folder / ".dirstamp").touch()
    for path in objects:
        shutil.copy(compiled / path, build / path)


def install_without(folder, companion, library):
    """Reuses a copy of the full build's objects. pkg-config denies that it has the library."""
    build = folder / f"work/without-{companion}"
    (build / "pkg-config").write_text(
        f'#!/bin/sh\ncase "$*" in *{library}*) exit 1; esac\nexec pkg-config "$@"\n')
    shell(build, f"""
        chmod +x pkg-config
        rm -r facet-{companion} src/{companion}
        ../facetd-*/{CONFIGURE} --prefix=/ --disable-{companion} PKG_CONFIG="$PWD/pkg-config"
        make install DESTDIR="$(realpath ../../without-{companion})"
        test ! -e facet-{companion}""")


@dataclass
class Installs:
    folder: Path  # holds the packages, and the roots "tarball", "package" and "without-*"
    tracked: set
    distributed: set


@pytest.fixture(scope="session")
def installs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installs")
    work = folder / "work"
    subprocess.run(["git", "clone", "--quiet", TOP.as_uri(), work / "clone"], check=True)
    tracked = shell(work / "clone", "git ls-files")
    shell(work / "clone", """
        ./bootstrap package
        mv build/package/source ../compiled
        mv build/package/* ../..
        make -C build dist
        mv build/facetd-*.tar.gz ..""")
    shutil.rmtree(work / "clone")
    distributed = shell(work, "tar -xf facetd-*.tar.gz; cd facetd-*/; find * .[!.]* ! -type d")
    build = work / "build"
    build.mkdir()
    shell(build, f'../facetd-*/{CONFIGURE} --prefix="$(realpath ../../tarball)"')
    reuse_objects(work / "compiled", build)
    shell(build, """
        make install
        for companion in workspaces desktop; do cp -a . ../without-$companion; done
        make distcleancheck""")
    for companion, library in ("workspaces", "nothing"), ("desktop", "libwebsockets"):
        install_without(folder, companion, library)
    shutil.rmtree(work)
    shell(folder, 'for deb in *.deb; do dpkg-deb --extract "$deb" package; done')
    return Installs(folder, set(tracked.splitlines()), set(distributed.splitlines()))


@pytest.fixture(scope="session")
def package(installs):
    return installs.folder / "package"
