"""Compiles a package of kernels into one extension module, and writes its stubs.

Each kernel module is translated to LLVM's IR, the IR becomes an object file for each instruction
set, and the objects are linked. Each step's result is kept in `build/` under a digest of all that
it depends on, so a stale one is never used and an unchanged one is never made again.
"""

import gc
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
from entcoder.compiler.build.units import (
    ROOT,
    Unit,
    digest_now,
    digest_of,
    sources_digest,
    units_in,
)

KERNELS = "entcoder.kernels"
_RESULTS = Path(os.environ.get("ENTCODER_BUILD_DIR") or ROOT / "build").absolute()
_MOST_WORKERS = 8  # each takes about 300 MB


class _Job(NamedTuple):
    """One translation of a unit, and the instruction sets that share it."""

    unit: Unit
    platform: Platform
    instruction_sets: tuple[InstructionSet, ...]

    @property
    def translation(self) -> Path:
        """The folder of the IR, which takes longest to make and serves every platform."""
        lanes = self.instruction_sets[0].name if self.unit.uses_lanes else "any"
        return _RESULTS / "ir" / f"{self.unit.module}-{lanes}-{self.unit.digest}"

    @property
    def objects(self) -> dict[InstructionSet, Path]:
        inputs = self.translation.name, sources_digest("build/machine_code.py")
        return {
            each: _RESULTS / self.platform.triple / digest_of(*inputs, repr(each)) / "unit.o"
            for each in self.instruction_sets
        }


def build(package: str, platform: Platform) -> list[Path]:
    """The extension module and its stubs."""
    sets = platform.instruction_sets
    jobs = [
        _Job(unit, platform, shared)
        for unit in units_in(package)
        for shared in (zip(sets) if unit.uses_lanes else [sets])
    ]
    objects = [path.parent.name for job in jobs for path in job.objects.values()]
    folder = _RESULTS / platform.tag / digest_of(sources_digest("build/*.py"), *objects)
    if not folder.exists():
        _compile_all([job for job in jobs if not all(map(Path.exists, job.objects.values()))])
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
    context = multiprocessing.get_context("spawn")
    # Numba makes millions of objects and little garbage, so collecting it often only costs time.
    with ProcessPoolExecutor(workers, context, gc.set_threshold, (1_000_000,)) as pool:
        # The largest go first, so that the workers finish together.
        list(pool.map(_compile, sorted(jobs, key=lambda job: -job.unit.size)))


def _compile(job: _Job) -> None:
    """Runs in a worker, which keeps Numba and the changes made to it out of the caller."""
    from entcoder.compiler.build.machine_code import object_code

    print(f"compiling {job.unit.module} for", *(each.name for each in job.instruction_sets))
    if not job.translation.exists():
        _translate(job)
    for instruction_set, path in job.objects.items():
        if not path.exists():
            ir = (job.translation / "unit.bc").read_bytes()
            _publish(path.parent, {path.name: object_code(ir, job.platform, instruction_set)})


def _translate(job: _Job) -> None:
    from entcoder.compiler.build.translation import translate

    ir, exports = translate(job.unit, job.instruction_sets[0].name)
    if digest_now(job.unit) != job.unit.digest:  # or new code would be kept under the old digest
        raise SystemExit(f"{job.unit.module} was edited during the build; build again")
    _publish(job.translation, {"unit.bc": ir, "exports.json": json.dumps(exports).encode()})


def _assemble(jobs: list[_Job], platform: Platform) -> dict[str, bytes]:
    from entcoder.compiler.build.extension import module_definition

    exports: dict[str, Exports] = {each.name: {} for each in platform.instruction_sets}
    objects = []
    for job in jobs:
        found = json.loads((job.translation / "exports.json").read_bytes())
        for each, path in job.objects.items():
            if twice := found.keys() & exports[each.name].keys():
                raise SystemExit(f"two kernel modules export {', '.join(twice)}")
            exports[each.name] |= found
            objects.append(path.read_bytes())
    return {
        platform.extension_name: link([module_definition(exports, platform), *objects], platform),
        "_kernels.pyi": stubs_for(exports[platform.instruction_sets[-1].name]).encode(),
    }


def _publish(folder: Path, files: dict[str, bytes]) -> None:
    """The folder appears whole or not at all, even if a build is killed or two run at once."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        (result := Path(temporary, "result")).mkdir()
        for name, content in files.items():
            (result / name).write_bytes(content)
        try:
            result.rename(folder)
        except OSError:
            if not folder.exists():
                raise
