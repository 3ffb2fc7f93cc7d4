"""Peers for arrays of numbers. Each is imported only if it is raced."""

from importlib import import_module

import numpy as np

from benchmarks.harness import Trial, require, verified


def as_array(data, dtype):
    import_module("ml_dtypes")  # which teaches NumPy its names
    return np.frombuffer(data, dtype)


def zipnn(dtype, data):
    coder = import_module("zipnn").ZipNN(bytearray_dtype=dtype, threads=1)
    # It reorders its input in place, so it gets a copy of its own, which is not timed.
    blob = coder.compress(scratch := bytearray(data))
    require(coder.decompress(blob) == data)
    return Trial(
        lambda: coder.compress(scratch),
        lambda: coder.decompress(blob),
        len(blob),
        lambda: scratch.__setitem__(slice(None), data),
    )


def openzl(dtype, data):
    """Floats split into exponents, which are Huffman-coded, and the rest, which is stored."""
    zl = import_module("openzl.ext")
    compressor = zl.Compressor()
    split = {"bfloat16": zl.nodes.BFloat16Deconstruct, "float32": zl.nodes.Float32Deconstruct}
    graph = split[dtype]()(compressor, sign_frac=zl.graphs.Store(), exponent=zl.graphs.Huffman())
    compressor.select_starting_graph(graph)
    encoder, decoder = zl.CCtx(), zl.DCtx()
    encoder.ref_compressor(compressor)
    encoder.set_parameter(zl.CParam.StickyParameters, 1)
    encoder.set_parameter(zl.CParam.FormatVersion, zl.MAX_FORMAT_VERSION)
    numbers = zl.Input(zl.Type.Numeric, np.frombuffer(data, f"u{as_array(b'', dtype).itemsize}"))
    return verified(
        data,
        lambda _: encoder.compress([numbers]),
        lambda blob: decoder.decompress(blob)[0].content.as_nparray(),
    )


def blosc2(dtype, data):
    """Shuffle, then zstd at level 1."""
    library = import_module("blosc2")
    settings = {"codec": library.Codec.ZSTD, "clevel": 1, "nthreads": 1}
    settings["typesize"] = as_array(b"", dtype).itemsize
    return verified(
        data,
        lambda data: library.compress2(data, **settings),
        lambda blob: library.decompress2(blob, nthreads=1),
    )


def pcodec(dtype, data):
    library, array = import_module("pcodec"), as_array(data, dtype).copy()
    return verified(
        data,
        lambda _: library.standalone.simple_compress(array, library.ChunkConfig()),
        library.standalone.simple_decompress,
    )


def zarr(compressors, dtype, data):
    """An array in memory, in chunks of 2 MiB. Zarr has no bfloat16, so that goes as uint16."""
    array, store = np.frombuffer(data, dtype.replace("bfloat16", "uint16")), {}
    stored = import_module("zarr").create_array(
        store,
        shape=array.shape,
        dtype=array.dtype,
        chunks=(min(len(data), 2 << 20) // array.itemsize,),
        compressors=compressors,
    )
    stored[:] = array
    require(stored[:].tobytes() == data)
    size = sum(len(chunk) for key, chunk in store.items() if key != "zarr.json")
    return Trial(lambda: stored.__setitem__(slice(None), array), lambda: stored[:], size)
