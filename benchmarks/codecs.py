"""The table of contenders. A row sets one codec up for one input, on one thread."""

import bz2
import gzip
import lzma
import subprocess
import tempfile
import zlib
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

import entcoder
from benchmarks import array_peers, c_peers
from benchmarks.harness import verified
from benchmarks.interfaces import commands, file_object
from entcoder.planning.settings import METHODS


def _pair(compress, decompress):
    return partial(verified, compress=compress, decompress=decompress)


def _ours(options):
    compress = partial(entcoder.compress, threads=1, **options)
    return _pair(compress, partial(entcoder.decompress, threads=1))


def _our_array(dtype, data):
    return verified(
        data,
        lambda data: entcoder.compress_array(array_peers.as_array(data, dtype), threads=1),
        lambda blob: entcoder.decompress_array(blob, threads=1).view(np.uint8),
    )


def _our_zarr(dtype, data):
    codec = import_module("entcoder.integrations.zarr").EntcoderCodec(dtype=dtype)
    return array_peers.zarr(codec, dtype, data)


def trained_code(samples, method="huffman"):
    model = entcoder.Model.train(samples, method=method)
    return _pair(
        partial(entcoder.compress, threads=1, model=model),
        partial(entcoder.decompress, threads=1, model=model),
    )


dictionary = partial(trained_code, method="lz")


def zstd_dictionary(samples):
    zstandard = import_module("zstandard")
    trained = zstandard.train_dictionary(1 << 15, samples)
    compressor = zstandard.ZstdCompressor(3, trained, write_checksum=True)
    return _pair(compressor.compress, zstandard.ZstdDecompressor(trained).decompress)


def _zlib_huffman(data):
    deflate = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return deflate.compress(data) + deflate.flush()


def _zstd(level, data):
    zstandard = import_module("zstandard")
    compress = zstandard.ZstdCompressor(level, write_checksum=True).compress
    return verified(data, compress, zstandard.ZstdDecompressor().decompress)


def _lz4(data):
    frame = import_module("lz4.frame")
    return verified(data, partial(frame.compress, content_checksum=True), frame.decompress)


def _zstd_file(level, file, mode):
    zstandard = import_module("zstandard")
    return zstandard.open(
        file, mode, zstandard.ZstdCompressor(level, write_checksum=True), closefd=False
    )


def _bzip3(data):
    bz3 = import_module("bz3")
    block_size = min(max(len(data), 1 << 17), 16 << 20)
    return verified(data, partial(bz3.compress, block_size=block_size), bz3.decompress)


def _ppmd(data):
    pyppmd, settings = import_module("pyppmd"), {"max_order": 8, "mem_size": 256 << 20}
    return verified(data, *(partial(f, **settings) for f in (pyppmd.compress, pyppmd.decompress)))


def _zpaq(command, data):
    """Debian's zpaq is an archiver, so it goes through files."""
    source, result = ("f", "a.zpaq") if command == "add" else ("a.zpaq", "f")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, source).write_bytes(data)
        arguments = ["zpaq", command, "a.zpaq", "f", "-m5", "-t1"]
        subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
        return Path(folder, result).read_bytes()


def _through(name, opener, compress, decompress):
    """A codec's rows for its other interfaces."""
    return {
        f"{name}/file-100": partial(file_object, opener, 100),
        f"{name}/file-1M": partial(file_object, opener, 1 << 20),
        f"{name}/cli": partial(commands, compress, decompress),
    }


def _our_rows():
    variants = {method: {"method": method} for method in METHODS}
    variants |= {f"level-{level}": {"level": level} for level in range(2, 7)}
    variants |= {"chars": {"symbols": "char"}, "words": {"symbols": "word"}}
    for name, options in variants.items():
        flags = " ".join(f"--{option} {value}" for option, value in options.items())
        flags = flags.replace("--level ", "-")
        opener = partial(entcoder.open, threads=1, **options)
        filters = f"entcoder compress -T1 {flags}", "entcoder decompress -T1"
        yield from {name: _ours(options), **_through(name, opener, *filters)}.items()


CODECS = {
    **dict(_our_rows()),
    "huff0": c_peers.huff0,
    "htscodecs-0": partial(c_peers.htscodecs, order=0),
    "htscodecs-1": partial(c_peers.htscodecs, order=1),
    "zlib-huffman": _pair(_zlib_huffman, zlib.decompress),
    "gzip-6": _pair(partial(zlib.compress, level=6, wbits=31), partial(zlib.decompress, wbits=31)),
    "bzip2-9": _pair(bz2.compress, bz2.decompress),
    "xz-9": _pair(partial(lzma.compress, preset=9), lzma.decompress),
    **{f"zstd-{level}": partial(_zstd, level) for level in (1, 3, 5, 7, 9, 19)},
    "lz4": _lz4,
    "bzip3": _bzip3,
    "ppmd-8": _ppmd,
    "zpaq-5": _pair(partial(_zpaq, "add"), partial(_zpaq, "extract")),
    **_through("zstd-1", partial(_zstd_file, 1), "zstd -1 --single-thread", "zstd -d"),
    **_through("zstd-3", partial(_zstd_file, 3), "zstd -3 --single-thread", "zstd -d"),
    **_through("zstd-9", partial(_zstd_file, 9), "zstd -9 --single-thread", "zstd -d"),
    **_through("gzip-6", partial(gzip.open, compresslevel=6), "gzip -6", "gzip -d"),
    **_through("bzip2-9", bz2.open, "bzip2 -9", "bzip2 -d"),
}
#: These also take the dtype of the input.
ARRAY_CODECS = {
    "array": _our_array,
    "zipnn": array_peers.zipnn,
    "openzl": array_peers.openzl,
    "blosc2": array_peers.blosc2,
    "pcodec": array_peers.pcodec,
    "zarr": _our_zarr,
    "zarr-default": partial(array_peers.zarr, "auto"),
}
