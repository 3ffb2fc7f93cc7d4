import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy

import entcoder
from entcoder.container.reader import records_in
from entcoder.integrations.safetensors import load_file, safe_open
from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import encode_all
from tests.models.pairs import as_base, normal, nudged, shifted

TENSORS = {
    **{kind: normal((7, 33), 0, kind, 9) for kind in ("f8", "f4", "f2", "c8", "i8", "i2", "i1")},
    "large": normal((300, 40, 5)),
    "mask": normal(11) > 0,
    "bytes": np.arange(9, dtype="u1"),
    "scalar": np.array(2.5, "f4"),
    "empty": np.zeros((0, 3), "f4"),
    "가\n": np.arange(4, dtype="u4"),
}


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(data, block_size=4099):
    """Write the file "plain", and "packed" with blocks that split tensors and numbers."""
    Path("plain").write_bytes(data)
    settings = settings_for()._replace(block_size=block_size)
    Path("packed").write_bytes(encode_all(memoryview(data), settings, 1))


def facts(array):
    return array.dtype, array.shape, array.tobytes()


def assert_same(ours, theirs):
    assert {k: facts(v) for k, v in ours.items()} == {k: facts(v) for k, v in theirs.items()}


@pytest.mark.parametrize("metadata", [None, {"format": "pt"}])
@pytest.mark.parametrize(("block_size", "threads"), [(101, 1), (4099, 3), (1 << 20, None)])
def test_it_agrees_with_the_real_package(metadata, block_size, threads):
    store(shifted(safetensors.numpy.save(TENSORS, metadata), 1), block_size)
    loaded = load_file("packed", threads=threads)
    assert_same(loaded, safetensors.numpy.load_file("plain"))
    assert all(array.flags.writeable and array.flags.aligned for array in loaded.values())
    with safe_open("packed", "np") as ours, safetensors.safe_open("plain", "np") as theirs:
        names = theirs.keys()
        assert (ours.keys(), ours.metadata()) == (names, theirs.metadata())
        assert ours.offset_keys() == theirs.offset_keys()
        for name in names:
            ours.get_tensor(name)[...] = 0  # which must not show in the next copy
            assert facts(ours.get_tensor(name)) == facts(theirs.get_tensor(name))
            mine, real = ours.get_slice(name), theirs.get_slice(name)
            assert (mine.get_shape(), mine.get_dtype()) == (real.get_shape(), real.get_dtype())


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_the_types_of_ml_dtypes(name):
    tensors = {"w": normal((30, 30), 0, getattr(ml_dtypes, name), 1)}
    store(safetensors.numpy.save(tensors))
    assert_same(load_file("packed"), tensors)


def test_torch_agrees_with_the_real_package():
    torch = pytest.importorskip("torch")
    import safetensors.torch

    tensors = {name: torch.from_numpy(array) for name, array in TENSORS.items()}
    tensors |= {str(kind): tensors["f4"].to(kind) for kind in (torch.bfloat16, torch.float8_e5m2)}
    tensors["pairs"] = torch.arange(6, dtype=torch.uint8).reshape(2, 3).view(torch.float4_e2m1fn_x2)
    store(safetensors.torch.save(tensors))

    def as_bytes(loaded):
        return {
            name: (each.dtype, each.shape, each.reshape(-1).view(torch.uint8).tolist())
            for name, each in loaded.items()
        }

    assert as_bytes(load_file("packed", "pt")) == as_bytes(safetensors.torch.load_file("plain"))
    assert load_file("packed", "pt", device="meta")["large"].is_meta
    with safe_open("packed", framework="pt", device="cpu") as file:
        assert torch.equal(file.get_slice("large")[5:90:2, 3], tensors["large"][5:90:2, 3])
    with pytest.raises(ValueError, match="NumPy has no dtype F4"):
        load_file("packed")


def test_slices_are_those_of_the_whole_tensor():
    store(safetensors.numpy.save(TENSORS))
    s_ = np.s_
    with safe_open("packed") as file:
        lazy = file.get_slice("large")
        for index in [0, -1, (), s_[7:200:9, 3:], s_[-5:], s_[9:2], s_[::-2], s_[..., 1], [4, 2]]:
            assert facts(lazy[index]) == facts(TENSORS["large"][index])
        assert lazy[:, :3].flags.owndata
        with pytest.raises(IndexError):
            lazy[300]
        assert file.get_slice("scalar")[...] == 2.5
        assert file.get_slice("empty")[:].shape == (0, 3)


def test_only_the_blocks_of_a_tensor_are_decoded():
    store(safetensors.numpy.save({"a": TENSORS["large"], "b": TENSORS["f4"]}))
    blob = bytearray(Path("packed").read_bytes())
    blob[list(records_in(memoryview(bytes(blob))))[30].position + 99] ^= 1
    Path("packed").write_bytes(blob)
    with safe_open("packed") as file:
        with pytest.raises(entcoder.DamagedError):
            file.get_tensor("a")
        assert facts(file.get_tensor("b")) == facts(TENSORS["f4"])
        assert facts(file.get_slice("a")[:100]) == facts(TENSORS["large"][:100])


def test_tensors_are_decoded_into_their_own_memory():
    tensors = {"a": np.zeros(3 << 20, "f4"), "b": np.ones(3 << 20, "f4")}
    store(safetensors.numpy.save(tensors), 1 << 18)
    tracemalloc.start()
    load_file("packed", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (24 + 5) << 20


def test_threads_can_share_a_file():
    store(safetensors.numpy.save(TENSORS))
    with safe_open("packed") as file, ThreadPoolExecutor(4) as pool:
        names = file.keys() * 10
        assert [*map(facts, pool.map(file.get_tensor, names))] == [facts(TENSORS[n]) for n in names]


def test_a_fine_tune_needs_its_base():
    base, tuned = as_base(Path("base"), TENSORS), TENSORS | {"large": nudged(TENSORS["large"])}
    Path("packed").write_bytes(entcoder.compress(safetensors.numpy.save(tuned), model=base))
    assert_same(load_file("packed", "np", base), tuned)
    with pytest.raises(entcoder.ModelError, match=base.id):
        load_file("packed")


def checkpoint(header, size=8):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + bytes(size)


def entry(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes


BAD_FILES = {
    "ends before its header": [b"", b"\1\0", checkpoint({"w": entry()})[:20]],
    "over the format's limit": [b"\xff" * 99],
    "not a JSON object": [checkpoint(text) for text in (b"{", b"[]", b"\xff", b"[" * 100_000)],
    "metadata": [checkpoint({"__metadata__": value}, 0) for value in ([], {"a": 1})],
    "lacks": [checkpoint({"w": value}) for value in (3, {}, entry(data_offsets=[0]))],
    "unknown dtype": [checkpoint({"w": entry(dtype=value)}) for value in ("F33", [])],
    "impossible shape": [
        checkpoint({"w": entry(shape=value)}) for value in (2, [-1, -2], [2.0], [True, 2], [2**70])
    ],
    "do not fit": [
        checkpoint({"w": entry(shape=[2**40])}),
        checkpoint({"w": entry(shape=[2**62 + 2])}),
        *(checkpoint({"w": entry(data_offsets=each)}) for each in ([8, 0], [-8, 0], "08")),
    ],
    "gap, or overlap": [
        checkpoint({"w": entry(data_offsets=[4, 12])}, 12),
        checkpoint({"w": entry(), "v": entry()}),
    ],
    "accounts for": [
        checkpoint({"w": entry()}, 9),
        checkpoint({"w": entry(shape=[2**40], data_offsets=[0, 2**42])}),
    ],
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_header_that_the_real_package_refuses_is_refused(cause):
    for data in BAD_FILES[cause]:
        store(data)
        with pytest.raises(safetensors.SafetensorError):
            safetensors.safe_open("plain", "np")
        with pytest.raises(entcoder.FormatError, match=cause):
            safe_open("packed")


def test_other_mistakes_are_named():
    store(safetensors.numpy.save(TENSORS))
    with pytest.raises(ValueError, match="np or pt"):
        safe_open("packed", "tf")
    with pytest.raises(ValueError, match="always on the cpu"):
        safe_open("packed", "np", "cuda")
    with pytest.raises(entcoder.FormatError):
        safe_open("plain")
    with safe_open("packed") as file, pytest.raises(KeyError, match="no tensor named 'x'"):
        file.get_tensor("x")
    with pytest.raises(ValueError, match="closed"):
        file.get_tensor("f4")
    os.truncate("packed", 50_000)
    with pytest.raises(entcoder.TruncatedError):
        safe_open("packed")


def test_real_checkpoints():
    """Each .safetensors file in a folder, against the one before it."""
    if "ENTCODER_CHECKPOINTS" not in os.environ:
        pytest.skip("ENTCODER_CHECKPOINTS is not set")
    base, paths = None, sorted(Path(os.environ["ENTCODER_CHECKPOINTS"]).glob("*.safetensors"))
    assert paths
    for path in paths:
        Path("packed").write_bytes(entcoder.compress(path.read_bytes(), "auto", model=base))
        assert_same(load_file("packed", model=base), safetensors.numpy.load_file(path))
        base = entcoder.Model.load(path)
