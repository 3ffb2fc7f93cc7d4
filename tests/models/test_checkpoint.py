import io
import json
import os
import pickle
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save
from scipy.stats import entropy

import entcoder
from entcoder import Model, ModelError
from entcoder.container.reader import records_in
from entcoder.planning.settings import METHODS, settings_for
from entcoder.streams.oneshot import encode_all
from tests import reference
from tests.cli.running import run
from tests.models.pairs import as_base, normal, nudged, shifted

TENSORS = {"embedding": normal((2500, 128)), "bias": normal(999, 1), "out": normal((90, 90), 2)}
TUNED = save(
    {f"bert.{name}": nudged(tensor) for name, tensor in TENSORS.items()} | {"head": normal(700, 3)}
)


@pytest.fixture
def base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tuned").write_bytes(TUNED)
    return as_base(Path("base"), TENSORS)


def size_against(model, data):
    blob = entcoder.compress(data, model=model)
    assert entcoder.decompress(blob, model=model) == data
    return len(blob)


def size_alone(data):
    return len(entcoder.compress(data, "auto"))


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ml_dtypes.bfloat16, "c8", "i8", "i2", "i1"])
def test_every_width_gains_and_follows_the_format(tmp_path, dtype):
    if np.dtype(dtype).kind == "i":
        old = normal(5001, 0, dtype, 30)
        new = old + normal(5001, 1, dtype, 1)
    else:
        old = normal(5001, 0, dtype)
        new = (old.astype("c16").real + normal(5001, 1, "f8", 2e-5)).astype(dtype)
    new[1000:2000] = old[1000:2000]
    model, data = as_base(tmp_path / "base", {"w": old}), save({"w": new})
    blob, report = entcoder.compress_with_report(data, model=model)
    assert report.blocks["delta"] == 1
    assert len(blob) < 0.8 * size_alone(data)
    assert entcoder.decompress(blob, model=model) == data
    assert reference.decode(blob, (tmp_path / "base").read_bytes()) == data


def test_any_bits_come_back(tmp_path):
    old = np.random.default_rng(0).integers(0, 2**32, 9000, "u4")
    new = old.copy()
    new[::50] = np.resize([0, 2**31, 2**32 - 1, 0x7F800000, 0x7FC00001, 1], 180)
    model = as_base(tmp_path / "base", {"w": old.view("f4")})
    assert size_against(model, save({"w": new.view("f4")})) < old.nbytes / 10


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
def test_differences_of_every_length(tmp_path, dtype):
    random, bits = np.random.default_rng(0), 8 * np.dtype(dtype).itemsize
    old, steps = random.integers(0, 2**bits, (2, 4000), dtype)
    steps >>= random.integers(0, bits, 4000, dtype)
    steps[::2], steps[500:600], steps[1000:3000] = -steps[::2], 2 ** (bits - 1), 0
    model, data = as_base(tmp_path / "base", {"w": old}), save({"w": old + steps})
    assert size_against(model, data) < 0.6 * len(data)
    blob = entcoder.compress(data, model=model)
    assert reference.decode(blob, (tmp_path / "base").read_bytes()) == data


def test_widened_floats_cost_what_the_narrow_ones_do(tmp_path):
    old, new = normal(50_000, 0, ml_dtypes.bfloat16), nudged(normal(50_000, 0, ml_dtypes.bfloat16))
    narrow, wide = (
        size_against(as_base(tmp_path / "base", {"w": old.astype(to)}), save({"w": new.astype(to)}))
        for to in (ml_dtypes.bfloat16, "f4")
    )
    assert wide < 1.02 * narrow


def test_scattered_changes_cost_about_their_entropy(base):
    new = TENSORS["embedding"].copy().view("u4")
    new += np.random.default_rng(0).random(new.shape) < 0.02
    ideal = new.size * entropy([0.02, 0.98], base=2) / 8
    assert size_against(base, save({"embedding": new.view("f4")})) < 1.5 * ideal


def test_what_has_not_changed_costs_next_to_nothing(base):
    assert size_against(base, save(TENSORS)) < 700
    embedding = TENSORS["embedding"].copy()
    embedding[::100] = nudged(embedding[::100])
    assert size_against(base, save({"embedding": embedding})) < embedding[::100].nbytes


@pytest.mark.parametrize(
    ("old", "new"),
    [("{}", "bert.{}"), ("bert.{}", "{}"), ("model.{}", "base_model.model.lm.{}"), ("{}", "{}")],
)
def test_names_match_whatever_their_prefix_and_order(tmp_path, old, new):
    layers = {f"layer.{number}.weight": normal(3000, number) for number in range(12)}
    extra = {"a.first": normal(3000, 50), "weight": normal(3000, 51)}
    model = as_base(tmp_path / "base", {old.format(k): v for k, v in layers.items()} | extra)
    data = save({new.format(name): tensor for name, tensor in layers.items() if "5" not in name})
    assert size_against(model, data) < 1000
    assert size_against(model, backwards(data)) < 1000


def backwards(data):
    start = 8 + int.from_bytes(data[:8], "little")
    entries, body = json.loads(data[8:start]), b""
    for entry in reversed(entries.values()):
        tensor = data[start:][slice(*entry["data_offsets"])]
        entry["data_offsets"], body = [len(body), len(body) + len(tensor)], body + tensor
    header = json.dumps(entries).encode()
    return len(header).to_bytes(8, "little") + header + body


_OLD = TENSORS["embedding"]
_LEVELS = np.sort(normal(200, 5))
UNHELPED = {
    "unrelated": save({name: normal(old.shape, 9) for name, old in TENSORS.items()}),
    "another shape": save({"embedding": _OLD.reshape(128, -1)}),
    "another dtype": save({"embedding": _OLD.view("i4")}),
    "zeros": save({"embedding": 0 * _OLD}),
    "pruned": save({"embedding": np.where(abs(_OLD) > 0.04, nudged(_OLD), 0)}),
    "rounded": save({"embedding": _OLD.astype(ml_dtypes.bfloat16).astype("f4")}),
    "quantised": save({"embedding": _LEVELS[np.searchsorted(_LEVELS[:-1], _OLD)]}),
    "text": b"not a checkpoint at all\n" * 500,
    "bad header": b"\x09" + bytes(7) + b'{"w": [1]}' * 500,
    "cut header": TUNED[:40],
    "short": b"\1\0",
    "empty": b"",
}


@pytest.mark.parametrize("name", UNHELPED)
def test_a_base_that_does_not_help_costs_nothing(base, name):
    assert size_against(base, UNHELPED[name]) <= 1.005 * size_alone(UNHELPED[name])


def test_many_small_tensors_share_blocks(tmp_path):
    old = {f"t{number}": normal(24, number) for number in range(5000)}
    model = as_base(tmp_path / "base", old)
    data = backwards(save({name: nudged(tensor) for name, tensor in old.items()}))
    assert size_against(model, data) < size_alone(data)
    unrelated = save({name: normal(24, 9000 + seed) for seed, name in enumerate(old)})
    assert size_against(model, unrelated) <= 1.005 * size_alone(unrelated)


@pytest.mark.parametrize("data", [TUNED[:-3001], TUNED + b"more"], ids=["cut", "longer"])
def test_a_file_of_the_wrong_length_still_gains(base, data):
    assert size_against(base, data) < 0.8 * size_alone(data)


@pytest.mark.parametrize("block_size", [5, 101, 4099])
@pytest.mark.parametrize("spaces", [0, 3])
def test_pieces_may_split_the_header_and_the_numbers(base, block_size, spaces):
    data = shifted(save({"bias": nudged(TENSORS["bias"]), "out": TENSORS["out"]}), spaces)
    data = data[: 200 * block_size]
    settings = settings_for("huffman", model=base)._replace(block_size=block_size)
    blob = encode_all(memoryview(data), settings, 1)
    assert entcoder.decompress(blob, model=base) == data
    assert block_size < 1000 or len(blob) < len(data) / 5


@pytest.mark.parametrize("method", METHODS)
def test_the_rest_takes_any_method(base, method):
    blob, report = entcoder.compress_with_report(TUNED, method, model=base)
    assert (report.method, report.blocks["delta"] > 0) == (method, True)
    assert entcoder.decompress(blob, model=base) == TUNED


def test_the_rest_takes_a_level(base):
    data = save({"text": np.frombuffer(UNHELPED["text"], "u1"), "out": TENSORS["out"]})
    blob, report = entcoder.compress_with_report(data, level=3, model=base)
    assert set(report.blocks) >= {"lz", "delta"}
    assert entcoder.decompress(blob, model=base) == data


def test_every_way_to_compress_gives_the_same_bytes(base, cli):
    blob = entcoder.compress(TUNED, threads=1, model=base)
    assert entcoder.compress(bytearray(TUNED), threads=3, model=base) == blob
    assert entcoder.compress(TUNED, model=pickle.loads(pickle.dumps(base))) == blob
    pieces = [TUNED[:3], TUNED[3:100], TUNED[100:70_001], TUNED[70_001:]]
    compressor = entcoder.Compressor(model=base)
    assert b"".join([*map(compressor.compress, pieces), compressor.flush()]) == blob
    with entcoder.open(sink := io.BytesIO(), "wb", model=base) as file:
        file.writelines(pieces)
    assert sink.getvalue() == blob
    assert cli("--model", "base", input=TUNED).stdout == blob
    assert cli("-d", "--model", "base", input=blob).stdout == TUNED
    assert entcoder.Decompressor(model=base).decompress(blob) == TUNED
    with entcoder.open(io.BytesIO(blob), model=base) as file:
        file.seek(1_200_001)
        assert file.read(50) == TUNED[1_200_001:][:50]


def test_the_report_says_what_the_base_saved(base):
    blob, report = entcoder.compress_with_report(TUNED, model=base)
    assert report.base_saved_bytes == pytest.approx(size_alone(TUNED) - len(blob), rel=0.05)
    assert report.cross_entropy is None
    assert entcoder.compress_with_report(TUNED)[1].base_saved_bytes is None
    text = run("compress", "--model", "base", "tuned").output
    assert f"The base saved about {report.base_saved_bytes:,} bytes" in text
    fields = json.loads(run("compress", "--model", "base", "--json", "-f", "tuned").stdout)
    assert fields["base_saved_bytes"] == report.base_saved_bytes
    Path("text").write_bytes(UNHELPED["text"])
    assert "The base saved nothing" in run("compress", "--model", "base", "text").output


def test_a_missing_or_different_base_is_named(base):
    blob = entcoder.compress(TUNED, model=base)
    needed = f"needs the base checkpoint with id {base.id}"
    sibling = as_base(Path("sibling"), {name: nudged(old) for name, old in TENSORS.items()})
    for wrong, cause in [
        (None, "; give it with --model"),
        (sibling, f", but this is the base checkpoint with id {sibling.id}"),
        (Model.train("ab"), ", but this is the Huffman model"),
    ]:
        with pytest.raises(ModelError, match=needed + cause):
            entcoder.decompress(blob, model=wrong)
    with pytest.raises(ModelError, match=r"needs the Huffman model.*is the base checkpoint"):
        entcoder.decompress(entcoder.compress(b"ab" * 99, model=Model.train("ab")), model=base)


def test_a_base_that_differs_by_one_bit_is_caught(base):
    blob, altered = entcoder.compress(TUNED, model=base), bytearray(Path("base").read_bytes())
    altered[-1] ^= 1
    Path("altered").write_bytes(altered)
    assert Model.load("altered").id == base.id
    with pytest.raises(ModelError, match="altered copy"):
        entcoder.decompress(blob, model=Model.load("altered"))


def test_a_base_that_changes_or_goes_after_loading(base):
    blob = entcoder.compress(TUNED, model=base)
    os.truncate("base", 5000)
    with pytest.raises(ModelError, match="has changed since it was loaded"):
        entcoder.compress(TUNED, model=base)
    os.unlink("base")
    with pytest.raises(ModelError, match="cannot be read: No such file"):
        entcoder.decompress(blob, model=base)


def test_the_base_is_neither_removed_nor_written_over(base):
    before = Path("base").read_bytes()
    os.symlink("base", "link")
    assert run("compress", "--rm", "--model", "link", "tuned", "base").exit_code == 0
    assert not Path("tuned").exists()
    assert run("decompress", "--model", "link", "-f", "-o", "base", "tuned.entc").exit_code == 1
    assert Path("base").read_bytes() == before
    assert run("decompress", "--model", "base", "tuned.entc").exit_code == 0
    assert Path("tuned").read_bytes() == TUNED


def test_recover_loses_only_the_damaged_block(base):
    blob = bytearray(entcoder.compress(TUNED, model=base))
    record = max(records_in(memoryview(bytes(blob))), key=lambda each: each.header.size)
    blob[record.position + 500] ^= 1
    Path("hurt.entc").write_bytes(blob)
    run("recover", "--model", "base", "-o", "saved", "hurt.entc")
    start, size = record.header.offset, record.header.size
    assert Path("saved").read_bytes() == TUNED[:start] + bytes(size) + TUNED[start + size :]


def test_a_large_base_is_not_held_in_memory(tmp_path):
    size = 200 << 20
    entry = {"w": {"dtype": "U8", "shape": [size], "data_offsets": [0, size]}}
    header = json.dumps(entry).encode()
    with open(tmp_path / "base", "wb") as file:
        file.truncate(file.write(len(header).to_bytes(8, "little") + header) + size)
    tracemalloc.start()
    try:
        Model.load(tmp_path / "base")  # the first call imports modules
        tracemalloc.reset_peak()
        before, model = tracemalloc.get_traced_memory()[0], Model.load(tmp_path / "base")
        assert tracemalloc.get_traced_memory()[1] - before < 100_000
        with (
            open(tmp_path / "base", "rb") as source,
            entcoder.open(io.BytesIO(), "wb", method="huffman", threads=2, model=model) as sink,
        ):
            sink.writelines(iter(lambda: source.read(1 << 20), b""))
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


def test_what_cannot_be_a_base_is_refused(base, cli):
    Path("cut").write_bytes(TUNED[:-1])
    with pytest.raises(ValueError, match="header accounts for"):
        Model.load("cut")
    Path("base.entc").write_bytes(entcoder.compress(TUNED))
    with pytest.raises(ValueError, match=r"neither JSON nor an uncompressed \.safetensors"):
        Model.load("base.entc")
    assert b"from a pipe" in cli("compress", "--model", "/dev/stdin", "tuned", input=TUNED).stderr
    with pytest.raises(TypeError, match="is not saved"):
        base.save("copy")
    assert base == Model.load("base") != Model.load("tuned")
