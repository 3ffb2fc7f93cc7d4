"""A fine-tune against its base, beside zipnn's delta mode: python -m benchmarks.checkpoints.

zipnn takes two buffers of one layout, so both sides get just the tensors that the files share.
It is given the base in memory, while entcoder reads it from its file. It needs torch, and so is
not in the bench extra: pip install zipnn.
"""

import argparse
import shutil
import tempfile
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors.numpy

import entcoder
from benchmarks.harness import Figures, best_times, race, verified
from entcoder.integrations.safetensors import load_file, safe_open

DTYPES = {"float32": np.float32, "bfloat16": ml_dtypes.bfloat16}


def against_zipnn(base_path, tuned_path, dtype, threads, folder):
    from zipnn import ZipNN

    base, tuned = map(safetensors.numpy.load_file, (base_path, tuned_path))
    shared = [name for name in tuned if name in base and base[name].shape == tuned[name].shape]
    base, tuned = (
        safetensors.numpy.save({name: each[name].astype(DTYPES[dtype]) for name in shared})
        for each in (base, tuned)
    )
    (folder / "base").write_bytes(base)
    model = entcoder.Model.load(folder / "base")

    def zipnn(**options):
        peer = ZipNN(
            bytearray_dtype=dtype, delta_compressed_type="byte", threads=threads, **options
        )
        return verified(
            tuned,
            lambda data: peer.compress(data, delta_second_data=base),
            lambda blob: peer.decompress(blob, delta_second_data=base),
        )

    trials = {
        "entcoder": verified(
            tuned,
            lambda data: entcoder.compress(data, threads=threads, model=model),
            lambda blob: entcoder.decompress(blob, threads, model=model),
        ),
        "zipnn": zipnn(),
        "zipnn, streaming": zipnn(is_streaming=True),
    }
    ours, *theirs = figures = race([*trials.values()], 0, 2)
    for name, (size, *seconds) in zip(trials, figures, strict=True):
        speeds = " / ".join(f"{len(tuned) / each / 1e6:,.0f}" for each in seconds)
        print(f"{name:16} {size:13,} bytes, {speeds} MB/s")
    best = Figures(*map(min, *theirs))
    print(
        f"{ours.size / best.size:.3f} of zipnn's best size; "
        f"compresses {best.encode_seconds / ours.encode_seconds:.2f}× as fast, "
        f"decompresses {best.decode_seconds / ours.decode_seconds:.2f}×"
    )


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def loading(path, method, model, threads, folder):
    packed = folder / "packed"

    def compress():
        options = {"method": method, "model": model, "threads": threads}
        with open(path, "rb") as source, entcoder.open(packed, "wb", **options) as sink:
            shutil.copyfileobj(source, sink, 1 << 20)

    def load_all():
        return load_file(packed, model=model, threads=threads)

    def load_one(name):
        with safe_open(packed, model=model, threads=threads) as file:
            return file.get_tensor(name)

    compressing = peak_megabytes(compress)
    sizes = {name: tensor.nbytes for name, tensor in load_all().items()}
    extra = peak_megabytes(load_all) - sum(sizes.values()) / 1e6
    small = [name for name, size in sizes.items() if size < 1 << 16][::4]
    whole, *each = best_times([load_all, *(lambda n=name: load_one(n) for name in small)], 0.5)
    print(
        f"{'with the base' if model else method:13} {packed.stat().st_size:13,} bytes, "
        f"allocating {compressing:.0f} MB; load_file {whole * 1e3:.0f} ms, +{extra:.0f} MB; "
        f"one small tensor {np.median(each) / whole:.1%}, at worst {max(each) / whole:.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=[*DTYPES, "loading"])
    parser.add_argument("base", help="a .safetensors file")
    parser.add_argument("tuned", help="a fine-tune of it")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.what in DTYPES:
            against_zipnn(given.base, given.tuned, given.what, given.threads, Path(name))
            return
        base = entcoder.Model.load(given.base)
        for method, model in ("huffman", None), ("auto", None), ("auto", base):
            loading(given.tuned, method, model, given.threads, Path(name))


if __name__ == "__main__":
    main()
