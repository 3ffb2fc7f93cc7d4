import pickle

import ml_dtypes
import numcodecs
import numpy as np
import pytest
import zarr

import entcoder
from entcoder.integrations.numcodecs import Entcoder
from entcoder.integrations.zarr import EntcoderCodec

pytestmark = pytest.mark.filterwarnings("ignore:.*(specification|sharding)")


def stored(path, data, **options):
    """The size of the array's folder, once it has read back right."""
    options = {"chunks": data.shape, **options}
    zarr.create_array(path, shape=data.shape, dtype=data.dtype, **options)[...] = data
    np.testing.assert_array_equal(zarr.open_array(path)[...], data)
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


@pytest.mark.parametrize("name", ["weights", "signal"])
@pytest.mark.parametrize(("version", "codec"), [(3, EntcoderCodec()), (2, Entcoder())])
def test_numbers_are_smaller_than_with_the_default_codec(request, tmp_path, name, version, codec):
    data = request.getfixturevalue(name)
    ours = stored(tmp_path / "ours", data, compressors=codec, zarr_format=version)
    assert ours < 0.95 * stored(tmp_path / "default", data, zarr_format=version)


def test_a_chunk_is_a_stream_of_the_given_method_and_the_arrays_dtype(tmp_path, signal):
    stored(tmp_path, signal, compressors={"name": "entcoder", "configuration": {"method": "ans"}})
    assert (tmp_path / "c/0/0").read_bytes() == entcoder.compress(signal, "ans", dtype="int16")


def test_bfloat16_can_be_held_as_its_bits(tmp_path, weights):
    bits = weights.astype(ml_dtypes.bfloat16).view(np.uint16)
    ours = stored(tmp_path / "ours", bits, compressors=EntcoderCodec(dtype="bfloat16"))
    assert ours < 0.95 * stored(tmp_path / "default", bits)


def test_sharding_inside_and_out(tmp_path, signal):
    data, codec = signal[:200, :300], EntcoderCodec("huffman")
    stored(tmp_path / "a", data, chunks=(64, 64), shards=(128, 128), compressors=codec)
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "a")[70:130, 5], data[70:130, 5])
    shards = zarr.codecs.ShardingCodec(chunk_shape=(50, 50))
    stored(tmp_path / "b", data, serializer=shards, compressors=[zarr.codecs.Crc32cCodec(), codec])


@pytest.mark.parametrize("dtype", ["bool", "u1", ">i4", "f2", "c16", "M8[s]", "U3", "T"])
def test_every_kind_of_element(tmp_path, dtype):
    stored(tmp_path, np.arange(500).astype(dtype), chunks=(300,), compressors=EntcoderCodec())


def test_a_chunk_cannot_decompress_to_far_more_than_its_shape(tmp_path):
    stored(tmp_path, np.arange(9), compressors=EntcoderCodec())
    (tmp_path / "c/0").write_bytes(entcoder.compress(bytes(1 << 22)))
    with pytest.raises(entcoder.SizeLimitError):
        zarr.open_array(tmp_path)[...]


def test_a_chunk_that_could_not_be_read_is_not_written(monkeypatch):
    monkeypatch.setattr("entcoder.integrations.numcodecs.DEFAULT_MAX_SIZE", 8)
    with pytest.raises(ValueError, match="has 9 bytes, but the codec reads 8"):
        Entcoder().encode(bytes(9))


@pytest.mark.parametrize("codec", [Entcoder, EntcoderCodec])
def test_options_are_checked_at_once_and_survive_pickling(codec):
    assert pickle.loads(pickle.dumps(codec("ans", "int16"))) == codec("ans", "int16") != codec()
    with pytest.raises(ValueError, match="method is 'zip'"):
        codec("zip")
    with pytest.raises(TypeError, match="must be a name"):
        codec(dtype=np.int16)


@pytest.mark.parametrize("order", "CF")
def test_numcodecs_keeps_the_order_in_memory(tmp_path, signal, order):
    data, codec = signal[:40, :30].copy(order), numcodecs.get_codec({"id": "entcoder"})
    blob, out = codec.encode(data), np.empty_like(data)
    assert codec.decode(blob) == data.tobytes("A")
    assert codec.decode(blob, out) is out
    np.testing.assert_array_equal(out, data)
    with pytest.raises(ValueError, match="out holds 2,401 bytes"):
        codec.decode(blob, bytearray(2401))
    stored(tmp_path, data, compressors=codec, zarr_format=2, order=order)


@pytest.mark.parametrize("data", [b"", b"abracadabra", bytearray(99)])
def test_numcodecs_takes_plain_bytes(data):
    assert Entcoder().decode(Entcoder().encode(data)) == data


def test_a_fresh_process_finds_both_codecs(installed, python, tmp_path):
    stored(tmp_path / "3", np.arange(100), compressors=EntcoderCodec())
    stored(tmp_path / "2", np.arange(10), compressors=Entcoder(), zarr_format=2)
    done = python("-c", "import zarr; print(*(zarr.open_array(v)[:].sum() for v in '32'))")
    assert done.stdout.split() == [b"4950", b"45"], done.stderr


@pytest.mark.parametrize("module", ["zarr", "numcodecs"])
def test_a_missing_extra_is_named(python, module):
    hidden = f"import sys; sys.modules['{module}'] = None; import entcoder.integrations.{module}"
    assert b"pip install '.[zarr]'" in python("-c", hidden).stderr


@pytest.mark.parametrize("dtype", ["i2", "f8"])
def test_either_byte_order_takes_the_same_room(tmp_path, signal, dtype):
    signal = signal.astype(dtype)
    little, big = (
        stored(
            tmp_path / end,
            signal,
            serializer=zarr.codecs.BytesCodec(endian=end),
            compressors=EntcoderCodec(),
        )
        for end in ("little", "big")
    )
    assert big == pytest.approx(little, rel=0.01)
    assert little < len(entcoder.compress_array(signal)) + 1000  # for the metadata


@pytest.mark.parametrize(("version", "codec"), [(3, EntcoderCodec), (2, Entcoder)])
@pytest.mark.parametrize("options", [{"method": "ans"}, {"level": 3}])
def test_an_image_is_coded_by_its_shape(tmp_path, version, codec, options):
    image = np.add.outer(*np.random.default_rng(0).integers(0, 99, (2, 200))).astype("u1")
    stored(tmp_path, image, compressors=codec(**options), zarr_format=version)
    chunk = (tmp_path / ("c/0/0" if version == 3 else "0.0")).read_bytes()
    framing = 47  # which a chunk has, and an array's short frame mostly saves
    assert len(chunk) - framing < len(entcoder.compress_array(image, **options)) < image.nbytes / 10


def test_the_metadata_of_release_0_1_0_loads():
    old = {"name": "entcoder", "configuration": {"method": "auto"}}
    assert EntcoderCodec.from_dict(old) == EntcoderCodec()
    assert EntcoderCodec().to_dict() == old
    assert numcodecs.get_codec({"id": "entcoder", "method": "auto", "dtype": None}) == Entcoder()
