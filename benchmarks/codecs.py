"""The table of contenders. A row sets one codec up for one input, on one thread."""

import bz2
import io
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
from entcoder.methods import METHODS


def _pair(compress, decompress):
    return partial(verified, compress=compress, decompress=decompress)


def _ours(method="huffman", **options):
    compress = partial(entcoder.compress, method=method, threads=1, **options)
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


def _file_object(opener, piece_size):
    def compress(data):
        with opener(sink := io.BytesIO(), "wb") as file:
            for start in range(0, len(data), piece_size):
                file.write(data[start : start + piece_size])
        return sink.getvalue()

    def decompress(blob):
        with opener(io.BytesIO(blob), "rb") as file:
            return b"".join(iter(partial(file.read, piece_size), b""))

    return _pair(compress, decompress)


def _zlib_huffman(data):
    deflate = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return deflate.compress(data) + deflate.flush()


def _zstd(level, data):
    zstandard = import_module("zstandard")
    compress = zstandard.ZstdCompressor(level).compress
    return verified(data, compress, zstandard.ZstdDecompressor().decompress)


def _zstd_file(file, mode):
    zstandard = import_module("zstandard")
    return zstandard.open(file, mode, zstandard.ZstdCompressor(1), closefd=False)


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


_our_file = partial(entcoder.open, threads=1)
CODECS = {
    **{method: _ours(method) for method in METHODS},
    "chars": _ours(symbols="char"),
    "words": _ours(symbols="word"),
    "file-100": _file_object(_our_file, 100),
    "file-1M": _file_object(_our_file, 1 << 20),
    "zstd-file-100": _file_object(_zstd_file, 100),
    "zstd-file-1M": _file_object(_zstd_file, 1 << 20),
    "huff0": c_peers.huff0,
    "htscodecs-0": partial(c_peers.htscodecs, order=0),
    "htscodecs-1": partial(c_peers.htscodecs, order=1),
    "zlib-huffman": _pair(_zlib_huffman, zlib.decompress),
    "gzip-6": _pair(partial(zlib.compress, level=6, wbits=31), partial(zlib.decompress, wbits=31)),
    "bzip2-9": _pair(bz2.compress, bz2.decompress),
    "xz-9": _pair(partial(lzma.compress, preset=9), lzma.decompress),
    "zstd-1": partial(_zstd, 1),
    "zstd-3": partial(_zstd, 3),
    "bzip3": _bzip3,
    "ppmd-8": _ppmd,
    "zpaq-5": _pair(partial(_zpaq, "add"), partial(_zpaq, "extract")),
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
