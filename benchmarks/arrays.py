"""Race `compress_array` on .npy files against pcodec, zstd -3 and PNG, or through Zarr.

`python -m benchmarks.array_data FOLDER` fetches a set. Ratios are ours to the peer's: below 1 is
better for size, and above 1 for speed.
"""

import io
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np

import entcoder
from benchmarks.harness import Trial, race, require

_CHUNK_BYTES = 128 << 10


def _trial(array, compress, decompress, size=len):
    blob = compress()
    back = decompress(blob)
    require(back.tobytes() == array.tobytes())
    return Trial(compress, lambda: decompress(blob), size(blob))


def ours(array):
    return _trial(
        array,
        lambda: entcoder.compress_array(array, threads=1),
        lambda blob: entcoder.decompress_array(blob, threads=1),
    )


def pcodec(array):
    """It takes flat arrays of plain numbers, so records go field by field, and are put back."""
    library = import_module("pcodec")
    config = library.ChunkConfig(enable_8_bit=True)

    def compress():
        fields = [array[name] for name in array.dtype.names or ()] or [array]
        plain = [field.view("i8") if field.dtype.kind in "mM" else field for field in fields]
        return [library.standalone.simple_compress(field.ravel(), config) for field in plain]

    def decompress(blobs):
        fields = [*map(library.standalone.simple_decompress, blobs)]
        if not array.dtype.names:
            return fields[0]
        records = np.empty(array.size, array.dtype)
        for name, field in zip(array.dtype.names, fields, strict=True):
            records[name] = field.view(array.dtype[name])
        return records

    return _trial(array, compress, decompress, lambda blobs: sum(map(len, blobs)))


def zstd(array):
    library, data = import_module("zstandard"), array.tobytes()
    encoder, decoder = library.ZstdCompressor(3, write_checksum=True), library.ZstdDecompressor()
    return _trial(
        array, lambda: encoder.compress(data), lambda blob: memoryview(decoder.decompress(blob))
    )


def png(array):
    images = import_module("PIL.Image")

    def compress():
        images.fromarray(array).save(file := io.BytesIO(), "png")
        return file.getvalue()

    return _trial(array, compress, lambda blob: np.asarray(images.open(io.BytesIO(blob))))


def zarr(array, compressors="auto"):
    """In memory, in chunks of about 128 KB, which are cut along the first long axis."""
    store, chunks = {}, [*array.shape]
    axis = next(axis for axis, length in enumerate(chunks) if length > 1)
    chunks[axis] = max(1, min(chunks[axis], chunks[axis] * _CHUNK_BYTES // array.nbytes))
    stored = import_module("zarr").create_array(
        store, shape=array.shape, dtype=array.dtype, chunks=chunks, compressors=compressors
    )
    return _trial(
        array,
        lambda: stored.__setitem__(..., array),
        lambda _: stored[...],
        lambda _: sum(len(chunk) for key, chunk in store.items() if key != "zarr.json"),
    )


def _trials(array, kind, peers):
    if peers == ["zarr"]:
        codec = import_module("entcoder.integrations.zarr").EntcoderCodec()
        return {"ours": zarr(array, codec), "zarr": zarr(array)}
    table = {"pcodec": pcodec, "zstd": zstd} | ({"png": png} if kind == "photograph" else {})
    return {"ours": ours(array)} | {name: table[name](array) for name in peers if name in table}


def _show(ratios):
    return "{:6.3f} {:5.2f}x {:5.2f}x".format(*ratios)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--peers", default="pcodec,zstd,png", help="Some of these, or zarr alone.")
@click.option("--limit", type=int, help="Use only about this many bytes of each array.")
@click.option("--seconds", default=0.2, help="How long to time each array.")
def main(paths, peers, limit, seconds):
    print("bytes, compress and decompress MB/s; then size, compress and decompress ratios")
    ratios = defaultdict(list)
    for path in (file for given in paths for file in sorted(given.glob("*.npy")) or [given]):
        array, kind = np.load(path), path.stem.partition("-")[0]
        if limit:
            array = array.ravel()[: limit // array.itemsize]
        trials = _trials(array, kind, peers.split(","))
        own, *others = race([*trials.values()], seconds, 3)
        line = f"{path.stem:19}{own.size:9,}"
        line += "".join(f"{array.nbytes / time / 1e6:6.0f}" for time in own[1:])
        for name, peer in zip([*trials][1:], others, strict=True):
            row = own.size / peer.size, peer[1] / own[1], peer[2] / own[2]
            ratios[name, "all"].append(row)
            ratios[name, kind].append(row)
            line += f" | {name} {_show(row)}"
        print(line, flush=True)
    for (name, kind), rows in sorted(ratios.items()):
        sizes, encodes, decodes = columns = [*zip(*rows, strict=True)]
        worst = _show((max(sizes), min(encodes), min(decodes)))
        print(f"{name:7}{kind:11} mean {_show(map(geometric_mean, columns))}   worst {worst}")


if __name__ == "__main__":
    main()
