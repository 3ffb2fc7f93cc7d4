"""Peers that are C libraries, called block by block into buffers that they reuse."""

import ctypes
import importlib.util
import os
from ctypes import byref, c_int, c_size_t, c_uint, c_void_p

import numpy as np

from benchmarks.harness import Trial, require


def _by_blocks(data, block_size, encode_block, decode_block):
    source = np.frombuffer(data, np.uint8)
    packed, back = np.zeros(2 * len(data) + (1 << 20), np.uint8), np.zeros_like(source)
    source_at, packed_at, back_at = (array.ctypes.data for array in (source, packed, back))
    blocks = [(at, min(block_size, len(data) - at)) for at in range(0, len(data), block_size)]
    sizes = []

    def encode():
        sizes.clear()
        end = 0
        for at, count in blocks:
            sizes.append(encode_block(source_at + at, count, packed_at + end, len(packed) - end))
            end += sizes[-1]

    def decode():
        end = 0
        for (at, count), size in zip(blocks, sizes, strict=True):
            decode_block(packed_at + end, size, back_at + at, count)
            end += size

    encode()
    decode()
    require(np.array_equal(source, back))
    encode.buffers = decode.buffers = source, packed, back  # the addresses must stay valid
    return Trial(encode, decode, sum(sizes))


def huff0(data):
    """zstd's Huffman coder, from the library that LIBZSTD names, or else the zstandard wheel."""
    zstd = ctypes.CDLL(
        os.environ.get("LIBZSTD") or importlib.util.find_spec("zstandard._cffi").origin
    )
    compress, decompress = zstd.HUF_compress4X_repeat, zstd.HUF_decompress4X_hufOnly_wksp
    span = [c_void_p, c_size_t]
    compress.argtypes = [*span, *span, c_uint, c_uint, *span, c_void_p, c_void_p, c_int]
    decompress.argtypes = [c_void_p, *span, *span, *span, c_int]
    compress.restype = decompress.restype = c_size_t
    work, ctable, dtable = (ctypes.c_uint64 * 2048)(), (ctypes.c_uint64 * 258)(), (c_uint * 4097)()

    def encode_block(source, count, out, room):
        size = compress(out, room, source, count, 255, 11, work, 16384, ctable, byref(c_int(0)), 1)
        if size == 0:  # incompressible
            ctypes.memmove(out, source, count)
        return size or count

    def decode_block(source, size, out, count):
        if size == count:
            ctypes.memmove(out, source, count)
        elif size == 1:
            ctypes.memset(out, ctypes.string_at(source, 1)[0], count)
        else:
            dtable[0] = 12 * 0x01000001
            decompress(dtable, out, count, source, size, work, 16384, 1)

    return _by_blocks(data, 128 << 10, encode_block, decode_block)


def htscodecs(data, order):
    """The 32-lane rANS of Debian's libhtscodecs2."""
    library = ctypes.CDLL("libhtscodecs.so.2")
    compress, decompress = library.rans_compress_to_4x16, library.rans_uncompress_to_4x16
    decompress.argtypes = [c_void_p, c_uint, c_void_p, c_void_p]
    compress.argtypes = [*decompress.argtypes, c_int]

    def encode_block(source, count, out, room):
        size = c_uint(min(room, 2 * count + (1 << 19)))
        compress(source, count, out, byref(size), 4 + order)
        return size.value

    def decode_block(source, size, out, count):
        decompress(source, size, out, byref(c_uint(count)))

    return _by_blocks(data, 1 << 20, encode_block, decode_block)
