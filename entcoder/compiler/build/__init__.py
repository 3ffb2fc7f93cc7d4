"""Compiles a package of kernels into one extension module, and writes its stubs.

Results are kept in `build/` under a digest of all that they depend on, so a stale one is never
used and an unchanged one is never made again.
"""

import json
import multiprocessing
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from entcoder.compiler.build.exports import Exports, stubs_for
from entcoder.compiler.build.linking import link
from entcoder.compiler.build.platforms import InstructionSet, Platform, platform_named
from entcoder.compiler.build.units import ROOT, Unit, digest_of, units_in

KERNELS = "entcoder.kernels"
_RESULTS = ROOT / "build"
_MOST_WORKERS = 8  # each takes about 300 MB


class _Job(NamedTuple):
    """One translation of a unit, and the instruction sets that share it."""

    unit: Unit
    platform: Platform
    instruction_sets: tuple[InstructionSet, ...]

    @property
    def folder(self) -> Path:
        first = self.instruction_sets[0].name
        return _RESULTS / self.platform.triple / f"{self.unit.module}-{first}-{self.unit.digest}"


def build(package: str, platform: Platform) -> list[Path]:
    """The extension module and its stubs."""
    sets = platform.instruction_sets
    jobs = [
        _Job(unit, platform, shared)
        for unit in units_in(package)
        for shared in (zip(sets) if unit.uses_lanes else [sets])
    ]
    folder = _RESULTS / platform.tag / digest_of(*(job.folder.name for job in jobs))
    if not folder.exists():
        _compile_all([job for job in jobs if not job.folder.exists()])
        _publish(folder, _assemble(jobs, platform))
    return sorted(folder.iterdir())


def update_checkout() -> None:
    """Bring the built files in `entcoder/native` up to date with the kernels' sources."""
    for built in build(KERNELS, platform_named()):
        installed = ROOT / "entcoder" / "native" / built.name
        if not installed.exists() or installed.read_bytes() != built.read_bytes():
            # Writing in place would crash any process that has the old module loaded.
            os.replace(shutil.copy(built, f"{installed}.{os.getpid()}"), installed)


def _compile_all(jobs: list[_Job]) -> None:
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        # The largest go first, so that the workers finish together.
        list(pool.map(_compile, sorted(jobs, key=lambda job: -job.unit.size)))


def _compile(job: _Job) -> None:
    """Runs in a worker, which keeps Numba and the changes made to it out of the caller."""
    from entcoder.compiler.build.machine_code import object_code
    from entcoder.compiler.build.translation import translate

    print(f"compiling {job.unit.module} for", *(each.name for each in job.instruction_sets))
    module, exports = translate(job.unit, job.instruction_sets[0].name)
    objects = {
        f"{each.name}.o": object_code(module.clone(), job.platform, each)
        for each in job.instruction_sets
    }
    _publish(job.folder, objects | {"exports.json": json.dumps(exports).encode()})


def _assemble(jobs: list[_Job], platform: Platform) -> dict[str, bytes]:
    from entcoder.compiler.build.extension import module_definition

    exports: dict[str, Exports] = {each.name: {} for each in platform.instruction_sets}
    objects = []
    for job in jobs:
        found = json.loads((job.folder / "exports.json").read_bytes())
        for each in job.instruction_sets:
            if twice := found.keys() & exports[each.name].keys():
                raise SystemExit(f"two kernel modules export {', '.join(twice)}")
            exports[each.name] |= found
            objects.append((job.folder / f"{each.name}.o").read_bytes())
    return {
        platform.extension_name: link([module_definition(exports, platform), *objects], platform),
        "_kernels.pyi": stubs_for(exports[platform.instruction_sets[-1].name]).encode(),
    }


def _publish(folder: Path, files: dict[str, bytes]) -> None:
    """The folder appears whole or not at all, even if a build is killed or two run at once."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        (draft := Path(temporary, "result")).mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
