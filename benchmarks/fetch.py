"""Save the SETS that sets.toml lists, or all of them, each in a folder under FOLDER."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from fnmatch import fnmatch
from pathlib import Path
from urllib.request import urlopen

import click

_SETS = tomllib.loads(Path(__file__).with_name("sets.toml").read_text())
_WHEEL = "--only-binary=:all:", "--platform=manylinux2014_x86_64", "--python-version=3.11"


def _members(log, package, members, source=False):
    with tempfile.TemporaryDirectory() as folder:
        form = ["--no-binary", package.partition("=")[0]] if source else _WHEEL
        options = "--quiet", "--progress-bar=off", "--no-deps", "--dest", folder, "--log", log
        subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, *form, package], check=True
        )
        (archive,) = Path(folder).iterdir()
        shutil.unpack_archive(archive, Path(folder, "files"), "gztar" if source else "zip")
        paths = sorted(Path(folder, "files").rglob("*"))
        return b"".join(path.read_bytes() for path in paths if fnmatch(path.as_posix(), members))


def _content(log_path, size=8_000_000, skip=0, url=None, log=False, **package):
    if url:
        with urlopen(url) as response:
            return response.read(skip + size)[skip:]
    return (log_path.read_bytes() if log else _members(log_path, **package))[skip:][:size]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1, type=click.Choice(list(_SETS)))
def main(folder, sets):
    for name in sets or _SETS:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file, recipe in _SETS[name].items():
            size = (folder / name / file).write_bytes(_content(folder / "pip.log", **recipe))
            print(f"{name}/{file}: {size:,} bytes")


if __name__ == "__main__":
    main()
