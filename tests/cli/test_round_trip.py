"""What a file has besides its content comes back too."""

import errno
import os
from pathlib import Path

import pytest

from tests.cli.running import put, run

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
MIB = 1 << 20
ATTRIBUTES = {"user.origin": b"the sea", "user.empty": b"", "user.binary": bytes(range(256))}


def there_and_back(*flags):
    assert run("compress", "--rm", *flags, "f").stderr == ""
    assert run("decompress", "--rm", "f.entc").stderr == ""
    assert os.listdir() == ["f"]


@pytest.mark.parametrize("method", ["huffman", "auto"])
@pytest.mark.parametrize("places", [[], [0, 5 * MIB + 4090, 9 * MIB]])
def test_holes(places, method):
    with open("f", "wb") as file:
        file.truncate(20 * MIB + 7)
        for place in places:
            os.pwrite(file.fileno(), b"an island", place)
    before, content = os.stat("f"), Path("f").read_bytes()
    if before.st_blocks * 512 > MIB:
        pytest.skip("no holes here")
    there_and_back("-m", method)
    assert os.stat("f").st_blocks <= before.st_blocks + 64
    assert Path("f").read_bytes() == content


@pytest.fixture
def labelled():
    put(f=b"content")
    try:
        for name, value in ATTRIBUTES.items():
            os.setxattr("f", name, value)
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    os.chmod("f", 0o444)


def test_extended_attributes(labelled):
    there_and_back()
    assert {name: os.getxattr("f", name) for name in ATTRIBUTES} == ATTRIBUTES


@pytest.mark.parametrize("flags", [[], ["--rm"]])
def test_attributes_that_cannot_be_copied_are_not_lost(labelled, monkeypatch, flags):
    def refuse(*_):
        raise OSError(errno.ENOTSUP, "")

    monkeypatch.setattr(os, "setxattr", refuse)
    assert "extended attributes could not be copied" in run("compress", *flags, "f").stderr
    assert sorted(os.listdir()) == ["f", "f.entc"]
