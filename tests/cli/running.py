"""The command line in this process, where it starts at once and faults can be injected."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from entcoder.cli import entcoder


def run(*arguments):
    return CliRunner().invoke(entcoder, arguments, catch_exceptions=False)


def start(*arguments, **options):
    """The real command line, left running."""
    return subprocess.Popen(
        [sys.executable, "-m", "entcoder", *arguments],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
        **{"stderr": subprocess.PIPE, **options},
    )


def put(**files):
    """Write files in the current folder. An underscore stands for a dot."""
    for name, content in files.items():
        Path(name.replace("_", ".")).write_bytes(content)


def everything():
    """The content of each regular file under the current folder."""
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
