"""The build makes again all that a change affects, and nothing else."""

import shutil
import sys

import pytest
from elftools.elf.elffile import ELFFile
from packaging.tags import Tag

from entcoder.compiler.build import KERNELS, platforms, units
from entcoder.compiler.build.linking import C_FUNCTIONS
from entcoder.native import _kernels


@pytest.fixture
def affected_by(tmp_path, monkeypatch):
    """The kernel modules that would be compiled again after an edit to one file."""
    shutil.copytree(units.ROOT / "entcoder" / "kernels", tmp_path / "entcoder" / "kernels")
    monkeypatch.setattr(units, "ROOT", tmp_path)

    def edit(name, old, new):
        before, path = set(units.units_in(KERNELS)), tmp_path / "entcoder" / "kernels" / name
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        changed = set(units.units_in(KERNELS)) - before
        return {unit.module.removeprefix(f"{KERNELS}.") for unit in changed}

    return edit


def test_a_change_to_inlined_code_reaches_all_that_use_it(affected_by):
    affected = affected_by("arithmetic.py", "1 << 30", "1 << 29")
    assert {"mix.model", "sort.runs", "sort.literals"} <= affected
    assert not affected & {"huffman.encode", "rans.decode", "lexicon"}


def test_callers_of_an_entry_depend_only_on_its_signature(affected_by):
    assert affected_by("code_lengths.py", "size < 2", "size <= 1") == {"code_lengths"}
    assert "huffman.code" in affected_by("code_lengths.py", "cells: Span[i64]", "cells: Span[i32]")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads an ELF file")
def test_the_extension_has_one_door_and_needs_only_python_and_a_few_c_functions():
    with open(_kernels.__file__, "rb") as file:
        symbols = [*ELFFile(file).get_section_by_name(".dynsym").iter_symbols()][1:]
    needed = {symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"}
    assert {symbol.name for symbol in symbols} - needed == {"PyInit__kernels"}
    assert {name for name in needed if not name.startswith("Py")} <= set(C_FUNCTIONS["ucrtbase"])


def test_a_python_that_no_wheel_fits_is_refused(monkeypatch):
    free_threaded = Tag("cp314", "cp314t", platforms.platform_named().tag)
    monkeypatch.setattr(platforms, "sys_tags", lambda: iter([free_threaded]))
    with pytest.raises(SystemExit, match="cannot be built for cp314-cp314t"):
        platforms.platform_named()
