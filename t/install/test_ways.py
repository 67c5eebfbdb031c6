"""What a clone, a tarball and the Debian packages install."""

import subprocess

import pytest

from support.client import ask
from support.facetd import Daemon
from support.recordings import complete, recorded


@pytest.mark.parametrize("prefix", ["clone", "tarball/usr", "package/usr"])
def test_the_program_answers_with_its_sources_gone(installs, configure, prefix):
    with Daemon(configure(), installs.folder / prefix / "bin/facetd") as daemon:
        for name, dropdown in ("region-as-emma", "region"), ("city-rls-jinja", "city"):
            client = daemon.client(recorded(f"sales/{name}")["user"])
            assert client.dropdown("sales", ask(dropdown)) == complete(f"sales/{name}")


def test_the_tarball_has_every_tracked_file(installs):
    assert installs.tracked - installs.distributed == {".gitignore"}


def test_lintian_finds_no_error(installs):
    subprocess.run(["lintian", "--fail-on=error", *installs.folder.glob("*.changes")], check=True)


def test_the_packages_have_the_programs_version(installs, package):
    version = subprocess.check_output([package / "usr/bin/facetd", "-V"], text=True).split()[1]
    assert {deb.name.split("_")[1] for deb in installs.folder.glob("*.deb")} == {version}


def test_the_package_keeps_the_configuration_and_enables_nothing(installs, package, tmp_path):
    [deb] = installs.folder.glob("facetd_*.deb")
    subprocess.run(["dpkg-deb", "--control", deb, tmp_path / "control"], check=True)
    assert (tmp_path / "control/conffiles").read_text() == "/etc/facetd/facetd.conf\n"
    # Without this test the script would enable the unit on a first installation.
    assert "debian-installed 'facetd.service'" in (tmp_path / "control/postinst").read_text()
    assert (package / "etc/facetd/credentials").stat().st_mode & 0o777 == 0o700


def test_systemd_finds_no_fault_in_the_unit(installs):
    done = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", "--recursive-errors=no",
         installs.folder / "clone/lib/systemd/system/facetd.service"],
        capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_units_exposure_is_2_0_at_most(package):
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20",
                    package / "lib/systemd/system/facetd.service"], check=True)
