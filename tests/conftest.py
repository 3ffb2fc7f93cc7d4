import json
import os
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from entcoder.compiler.build import update_checkout

ROOT = Path(__file__).parent.parent

update_checkout()  # before any test imports the kernels, so that none runs a stale build

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of public files with independent reference values."""
    if "ENTCODER_CORPUS" not in os.environ:
        pytest.skip("ENTCODER_CORPUS is not set")
    return Path(os.environ["ENTCODER_CORPUS"])


@pytest.fixture(scope="session")
def corpus_files(corpus):
    """(name, content, reference values) for each file of the corpus."""
    files = json.loads((corpus / "reference.json").read_text())["files"]
    return [(name, (corpus / name).read_bytes(), values) for name, values in files.items()]


@pytest.fixture(scope="session")
def real_files():
    """Up to 1.5 MB of each kind of file that Python and NumPy have, and of any corpus files."""
    library, numpy = Path(sysconfig.get_path("stdlib")), Path(find_spec("numpy").origin).parent
    kinds = {
        "prose": [library / "pydoc_data" / "topics.py"],
        "source": library.glob("*.py"),
        "headers": numpy.rglob("*.h"),
        "tables": numpy.glob("_core/tests/data/*.csv"),
        "machine code": [Path(find_spec("numpy._core._multiarray_umath").origin)],
    }
    if folder := os.environ.get("ENTCODER_CORPUS"):
        names = json.loads(Path(folder, "reference.json").read_text())["files"]
        kinds |= {name: [Path(folder, name)] for name in names if "artificial" not in name}
    files = {kind: b"".join(map(Path.read_bytes, sorted(paths))) for kind, paths in kinds.items()}
    return {kind: data[:1_500_000] for kind, data in files.items() if len(data) >= 1 << 16}


@pytest.fixture(scope="session")
def english():
    return (ROOT / "corpora" / "english.txt").read_bytes()


@pytest.fixture(scope="session")
def korean():
    return (ROOT / "corpora" / "korean.txt").read_bytes()


@pytest.fixture
def python(tmp_path):
    """Runs a fresh Python in a scratch folder, with this checkout on its path."""

    def run(*arguments, input=b"", env=None, **options):
        return subprocess.run(
            [sys.executable, *map(os.fspath, arguments)],
            input=input,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            **{"cwd": tmp_path, "capture_output": True, "timeout": 300, **options},
        )

    return run


@pytest.fixture
def cli(python):
    """Runs the real command line."""
    return lambda *arguments, **options: python("-m", "entcoder", *arguments, **options)
