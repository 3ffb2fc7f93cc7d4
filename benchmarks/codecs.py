"""The table of contenders. A row sets one codec up for one input, on one thread."""

import bz2
import lzma
import zlib
from functools import partial
from importlib import import_module

import entcoder
from benchmarks import c_peers
from benchmarks.harness import verified


def _ours(method, **options):
    compress = partial(entcoder.compress, method=method, threads=1, **options)
    return partial(verified, compress=compress, decompress=partial(entcoder.decompress, threads=1))


def _pair(compress, decompress):
    return partial(verified, compress=compress, decompress=decompress)


def _zlib_huffman(data):
    deflate = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return deflate.compress(data) + deflate.flush()


def _zstd(level, data):
    zstandard = import_module("zstandard")
    compress = zstandard.ZstdCompressor(level).compress
    return verified(data, compress, zstandard.ZstdDecompressor().decompress)


CODECS = {
    "huffman": _ours("huffman"),
    "huff0": c_peers.huff0,
    "htscodecs-0": partial(c_peers.htscodecs, order=0),
    "htscodecs-1": partial(c_peers.htscodecs, order=1),
    "zlib-huffman": _pair(_zlib_huffman, zlib.decompress),
    "gzip-6": _pair(partial(zlib.compress, level=6, wbits=31), partial(zlib.decompress, wbits=31)),
    "bzip2-9": _pair(bz2.compress, bz2.decompress),
    "xz-9": _pair(partial(lzma.compress, preset=9), lzma.decompress),
    "zstd-1": partial(_zstd, 1),
    "zstd-3": partial(_zstd, 3),
}
