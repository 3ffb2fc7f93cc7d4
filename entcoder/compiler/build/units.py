"""Finds the kernel modules to compile, and all that each depends on, without importing any."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[3]
_LANES = "entcoder.compiler.lanes"
#: The files of the compiler that shape a unit's IR.
_TRANSLATOR = (
    "*.py",
    "lanes/*.py",
    "build/extension.py",
    "build/translation.py",
    "build/wrappers.py",
)


class Unit(NamedTuple):
    """A module that exports entries or constants. It becomes one object file."""

    module: str
    #: What its exports are grouped under, in `entcoder.native`.
    namespace: str
    constants: tuple[str, ...]
    #: Changes whenever its IR could.
    digest: str
    #: Whether its Python differs between instruction sets, and so is translated for each.
    uses_lanes: bool
    #: The characters of source that it is made from.
    size: int


def units_in(package: str) -> Iterator[Unit]:
    folder = ROOT.joinpath(*package.split("."))
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder).with_suffix("").parts
        module = ".".join([package, *parts]).removesuffix(".__init__")
        constants = tuple(
            ast.unparse(node.target)
            for node in _parse(module).body
            if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "Final"
        )
        if constants or _signatures(module):
            inputs = _gather(module, {})
            size = sum(map(len, inputs.values()))
            yield Unit(module, parts[0], constants, _digest(inputs), _LANES in inputs, size)


def digest_now(unit: Unit) -> str:
    return _digest(_gather(unit.module, {}))


def _digest(inputs: dict[str, str]) -> str:
    return digest_of(sources_digest(*_TRANSLATOR), *inputs, *inputs.values())


def _gather(module: str, inputs: dict[str, str]) -> dict[str, str]:
    """Add to `inputs` the module's source, and whatever is compiled along with it."""
    inputs[module] = _path(module).read_text("utf-8")
    for node in ast.walk(_parse(module)):
        if not isinstance(node, ast.ImportFrom) or not node.module:
            continue
        for alias in node.names:
            member = f"{node.module}.{alias.name}"
            source = member if _path(member).exists() else node.module
            if source.startswith("entcoder.compiler"):
                inputs[source] = ""  # `_TRANSLATOR` covers its text
            elif not _path(source).exists():  # a library
                continue
            elif alias.name in _signatures(source):  # an entry is linked to, not compiled again
                inputs[member] = _signatures(source)[alias.name]
            elif source not in inputs:
                _gather(source, inputs)
    return inputs


def _signatures(module: str) -> dict[str, str]:
    return {
        node.name: ast.dump(node.args) + ast.dump(node.returns or node)
        for node in _parse(module).body
        if isinstance(node, ast.FunctionDef) and "entry" in map(ast.unparse, node.decorator_list)
    }


def _path(module: str) -> Path:
    stem = ROOT.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def _parse(module: str) -> ast.Module:
    return _syntax_tree(_path(module).read_text("utf-8"))


@cache
def _syntax_tree(source: str) -> ast.Module:
    return ast.parse(source)


@cache
def sources_digest(*patterns: str) -> str:
    """Of these files of the compiler, and the libraries that it runs on."""
    compiler = Path(__file__).parents[1]
    sources = [path for pattern in patterns for path in sorted(compiler.glob(pattern))]
    versions = map(metadata.version, ("numba", "llvmlite"))
    return digest_of(*versions, *(path.read_text("utf-8") for path in sources))


def digest_of(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]
