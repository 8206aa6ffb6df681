"""Runs every example in the README and the manual.

A page's blocks run in order, in an empty folder with a copy of examples/. A block with a `title`
is saved under that name; `console` blocks are commands and their output, where `...` matches
anything; `python` blocks are executed; `pycon` blocks are doctests. A command must exit 0, unless
`$ echo $?` follows it with another code.
"""

import doctest
import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from click.testing import CliRunner

from bl_verify.cli import cli
from tests.folders import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRESS = re.compile(r"^\[\d+/\d+\] .*\n", re.MULTILINE)
COMMAND = re.compile(
    r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE
)
# Our command, with no word that a shell would do more than unquote.
PLAIN = re.compile(r"""bl-verify (?:[\w ./,=:-]|'[^']*'|"[^"$`\\]*")*""")
posix = pytest.mark.skipif(os.name != "posix", reason="the examples are written for a POSIX shell")


def in_a_shell(command):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        command,
        shell=True,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return done.stdout, done.returncode


def here_if_plain(command):
    """A new process would spend most of its time on imports."""
    if script := re.fullmatch(r"python (examples/\w+\.py)", command):
        with redirect_stdout(io.StringIO()) as output:
            runpy.run_path(script[1], run_name="__main__")
        return output.getvalue(), 0
    if not PLAIN.fullmatch(command):
        return in_a_shell(command)
    words = shlex.split(command)[1:]
    done = CliRunner().invoke(cli, words, prog_name="bl-verify", catch_exceptions=False)
    return done.output, done.exit_code


def run_console(text, execute=in_a_shell):
    for command, expected, code in COMMAND.findall(text):
        output, exit_code = execute(command)
        output = PROGRESS.sub("", output)
        matches = doctest.OutputChecker().check_output(expected, output, FLAGS)
        assert matches, f"$ {command}\nprinted:\n{output}\nbut the page says:\n{expected}"
        assert exit_code == int(code or 0), (
            f"$ {command}\nexits {exit_code}, which the page must show with `$ echo $?`"
        )


@posix
@pytest.mark.parametrize("text", ["$ exit 3\n", "$ exit 3\n$ echo $?\n1\n", "$ :\n$ echo $?\n1\n"])
def test_a_wrong_exit_code_is_noticed(text):
    with pytest.raises(AssertionError, match="exits"):
        run_console(text)


def runnable(page):
    kinds = {kind for kind, _, _ in BLOCK.findall(page.read_text("utf-8"))}
    return bool(kinds & {"console", "python", "pycon"})


@posix
@pytest.mark.filterwarnings(
    *(f"error::{kind}Warning" for kind in ("User", "Runtime", "Future")),
    "default::DeprecationWarning",
)
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for kind, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, "utf-8")
        elif kind == "console":
            run_console(text, in_a_shell if page.name == "README.md" else here_if_plain)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings
            ]
