"""Checks an installed entcoder on whatever system runs this, with no test tools.

Usage: python .ci/smoke.py [SURVEY]

SURVEY is what `python -m tests.golden.survey` printed on another machine. Every instruction set
here must read and write the same bytes.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import chdir
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
TEXT = (CHECKOUT / "corpora" / "english.txt").read_bytes()
# The checkout goes last on the path, so that it gives the tests but not the package.
SURVEY = f"""
import runpy, sys
sys.path.append({str(CHECKOUT)!r})
runpy.run_module("tests.golden.survey", run_name="__main__")
"""


def python(*arguments, given=b"", status=0, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], input=given, capture_output=True, env=os.environ | environment
    )
    assert done.returncode == status, (arguments, done.returncode, done.stderr.decode())
    return done.stdout


def entcoder(*arguments, **options):
    return python("-m", "entcoder", *arguments, **options)


def check_golden_files(expected):
    from entcoder import native

    assert CHECKOUT / "entcoder" not in Path(native.__file__).resolve().parents
    manifest = json.loads((CHECKOUT / "tests" / "golden" / "recipes.json").read_bytes())
    for name in native.AVAILABLE:
        found = json.loads(python("-c", SURVEY, ENTCODER_CPU=name))[name]
        assert found["read"] == {file: entry["sha256"] for file, entry in manifest.items()}
        expected = expected or found
        assert found == expected, {*found["written"].items()} - {*expected["written"].items()}
        print(f"{name}: read {len(found['read'])} golden files, wrote {len(found['written'])}")


def check_files():
    content, file = TEXT * 1000 + bytes(1 << 20), Path("file")
    file.write_bytes(content)
    os.utime(file, (1_500_000_000, 1_500_000_000))
    Path("file.entc").write_bytes(b"old")
    entcoder("compress", "file", status=1)
    entcoder("compress", "--rm", "-f", "-T2", "-m", "auto", "file")
    assert os.listdir() == ["file.entc"]
    entcoder("decompress", "--rm", "file.entc")
    assert os.listdir() == ["file"]
    assert (file.read_bytes(), file.stat().st_mtime) == (content, 1_500_000_000)


def check_pipes():
    content = (TEXT + bytes(range(256))) * 1000  # with every byte that a text mode would change
    packed = entcoder(given=content)
    assert entcoder("-d", given=packed) == content
    assert json.loads(entcoder("info", "--json", given=packed))["content_bytes"] == len(content)
    assert entcoder("recover", given=packed) == content
    assert json.loads(entcoder("analyze", "--json", given=TEXT))["symbols"] == len(TEXT)


if __name__ == "__main__":
    surveys = [json.loads(Path(path).read_bytes()).popitem()[1] for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        check_golden_files(surveys[0] if surveys else None)
        check_files()
        check_pipes()
    print(f"ok: Python {sys.version.split()[0]} on {sysconfig.get_platform()}")
