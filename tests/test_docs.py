"""Every example in the manual runs, and prints what the manual says."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(marker):
    chosen = [page for page in PAGES if marker in page.read_text()]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)


def fences(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _scratch_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora", ignore=shutil.ignore_patterns("*.entc"))
    monkeypatch.chdir(tmp_path)


@pages_with(">>> ")
def test_python_examples(page):
    source = "\n".join(fences(page, "python"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


@pages_with("```console")
def test_shell_examples(page, tmp_path):
    for name, arguments in ("python", ""), ("entcoder", "-m entcoder"):
        script = tmp_path / ".bin" / name
        script.parent.mkdir(exist_ok=True)
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        script.chmod(0o755)
    environment = os.environ | {
        "PATH": f"{tmp_path / '.bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    for example in re.split(r"^\$ ", "".join(fences(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        if not doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS):
            assert done.stdout == expected, command


@pages_with("](")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
