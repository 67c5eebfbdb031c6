"""Each shell offers the commands and options that the program's own help lists."""

import os
import pty
import re
import select
import subprocess

import pytest

from support.process import PATIENCE

# Prints what a real completion adds, between marks.
ZSHRC = r"""
fpath=($1/usr/share/zsh/vendor-completions $fpath)
autoload -U compinit && compinit -u -D
compadd() {
    local -a found
    [[ ${@[1,(i)(-|--)]} == *-[OAD]\ * ]] && { builtin compadd "$@"; return }
    builtin compadd -O found "$@"
    print -l -- $found >>$HOME/offered
    builtin compadd "$@"
}
offer() { zle complete-word; print "<END>"; exit }
zle -N offer && bindkey '^I' offer
PS1='<READY>'
"""


def bash(package, home, words):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); spec=($(complete -p facetd));'
              '"${spec[2]}"; echo "${COMPREPLY[@]}"')
    return set(subprocess.check_output(
        ["bash", "-c", script, package / "usr/share/bash-completion/completions/facetd.bash",
         "facetd", *words], cwd=home, text=True).split())


def zsh(package, home, words):
    def read_until(mark):
        seen = b""
        while mark not in seen:
            assert select.select([ours], [], [], PATIENCE)[0], seen
            seen += os.read(ours, 4096)

    (home / ".zshrc").write_text(ZSHRC.replace("$1", str(package)))
    (home / "offered").write_text("")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["zsh", "-di"], stdin=theirs, stdout=theirs, stderr=theirs, cwd=home,
                               env={"HOME": home, "TERM": "vt100"}, start_new_session=True)
    try:
        read_until(b"<READY>")
        os.write(ours, " ".join(["facetd", *words]).encode() + b"\t")
        read_until(b"<END>")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    return set((home / "offered").read_text().split())


@pytest.fixture(params=[bash, zsh])
def offered(request, package, tmp_path):
    return lambda *words: request.param(package, tmp_path, words)


@pytest.fixture
def synopses(package):
    usage = subprocess.check_output([package / "usr/bin/facetd", "--help"], text=True)
    return dict(re.findall(r"^  (\w+)(.*(?:\n {8}.*)*)", usage, re.MULTILINE))


def test_commands(offered, synopses):
    for before in [], ["-c", "audit"]:
        assert {word for word in offered(*before, "") if word[0] != "-"} == synopses.keys()


def test_options(offered, synopses):
    assert offered("--") == {"--config", "--help", "--version"}
    for command, synopsis in synopses.items():
        assert offered(command, "--") == {"--config", *re.findall(r"--[\w-]+", synopsis)}, command


def test_the_configuration_is_a_file(offered, tmp_path):
    (tmp_path / "site.conf").touch()
    assert offered("-c", "si") == offered("check", "--config", "si") == {"site.conf"}
