"""Object code needs nothing of Numba's runtime, which is absent when it is loaded."""

import io
import re
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import entcoder
from entcoder.native import PYTHON_SYMBOLS, build, cpu

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="its objects are not ELF")

ALLOWED = {*PYTHON_SYMBOLS, "_GLOBAL_OFFSET_TABLE_", "log2", "memcpy", "memmove", "memset"}
PACKAGE = Path(entcoder.__file__).parent
SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path.read_text()
    for path in PACKAGE.glob("kernels/**/*.py")
    if "base" not in path.relative_to(PACKAGE).parts
}
MODULES = [module for module, source in SOURCES.items() if "\n@entry\n" in source]


def names_a_cpu(module):
    source = SOURCES.get(module, "")
    imported = re.findall(r"^from (\S+) import", source, re.MULTILINE)
    return "base.lanes" in source or "INSTRUCTION_SET" in source or any(map(names_a_cpu, imported))


JOBS = {(module, cpu.chosen()) for module in MODULES}
if cpu.chosen() in cpu.X86:  # AVX-512 code is compiled even where it cannot be run
    JOBS |= {(module, cpu.X86[0]) for module in MODULES if names_a_cpu(module)}


@pytest.mark.parametrize(("module", "target"), sorted(JOBS), ids=lambda x: getattr(x, "name", x))
def test_an_object_has_its_entries_and_needs_only_the_allowed_symbols(module, target):
    names, _, code = build.object_code(module, target).partition(b"\n")
    defined, undefined = set(), set()
    for symbol in ELFFile(io.BytesIO(code)).get_section_by_name(".symtab").iter_symbols():
        (undefined if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
    assert len(names.split()) == SOURCES[module].count("\n@entry\n")
    assert {f"entry_{name}" for name in names.decode().split()} <= defined
    assert undefined - ALLOWED == {""}  # every table starts with a nameless symbol
