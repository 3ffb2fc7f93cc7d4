"""What decoding costs: the memory that docs/format.md states, and little for what is refused."""

import re
import tracemalloc
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import entcoder
from corpora.sources import SOURCES
from entcoder.codings import Coding, alphabet, ans, context, huffman, inner, mix, repeat, stored
from entcoder.codings.inner import label, triples
from entcoder.codings.table import DECODERS
from entcoder.container.reader import records_in
from entcoder.symbols import kind_of
from tests.specimens import LONG, SMALL

MIB, LARGEST = 2**20, 2**24 - 1
PAGE = (Path(__file__).parents[2] / "docs" / "format.md").read_text("utf-8")
TABLE = PAGE.partition("## Decoding memory")[2].partition("\n## ")[0]
#: For each coding, the bytes for each byte of content and the MiB besides.
STATED = {
    Coding[name.upper()]: (int(factor), int(fixed))
    for names, factor, fixed in re.findall(r"\| ([a-z, ]+) \| (\d+) \| (\d+) \|", TABLE)
    for name in names.split(", ")
}


def cost(coding, payload, size, model=None):
    """The peak of memory, and the content unless the payload is refused."""
    out, content = memoryview(bytearray(size)), None
    tracemalloc.start()
    try:
        with suppress(entcoder.DamagedError):
            DECODERS[coding](memoryview(payload), out, model)
            content = out
        return tracemalloc.get_traced_memory()[1], content
    finally:
        tracemalloc.stop()


def allowed(coding, size):
    factor, fixed = STATED[coding]
    return factor * size + fixed * MIB


def parts(*contents):
    coded = [inner.encode(memoryview(bytes(content)), ans.encode) for content in contents]
    return b"".join(label(part) + part.payload for part in coded)


def repeats(*values):
    return b"".join(label(repeat.encode(memoryview(b"x"))) + bytes([value]) for value in values)


def equal_symbols(count, plain=b""):
    """An alphabet that lists one byte `count` times."""
    return b"\0" + triples([count, count]) + repeats(1, 0, 0) + parts(b"") + repeats(0, 0) + plain


@cache
def skewed():
    return memoryview(SOURCES["zipf"].sample(MIB) * 15)


@pytest.mark.parametrize(
    "encode",
    [stored.encode, huffman.encode, ans.encode, context.encode],
    ids=lambda f: f.__module__,
)
def test_a_long_block_of_bytes_keeps_to_its_memory(encode):
    coded = encode(skewed())
    peak, content = cost(coded.coding, coded.payload, len(skewed()))
    assert content == skewed()
    assert peak <= allowed(coded.coding, len(content))


@pytest.mark.parametrize(
    ("coding", "options"),
    [
        (Coding.SORT, {"method": "sort"}),
        (Coding.NUMERIC, {"method": "ans", "dtype": ">f4"}),
        (Coding.ALPHABET, {"method": "ans", "symbols": "word"}),
    ],
)
def test_other_long_blocks_keep_to_their_memory(coding, options, english):
    random = np.random.default_rng(0)
    if "dtype" in options:
        data = random.normal(size=MIB).astype(options["dtype"]).tobytes()
    else:
        data = b" ".join(random.choice(np.array(english.split(), object), 300_000))
    record = next(iter(records_in(memoryview(entcoder.compress(data, **options)))))
    assert record.header.type == coding
    peak, content = cost(coding, record.payload, record.header.size)
    assert content == data[: record.header.size]
    assert peak <= allowed(coding, len(content))


@pytest.mark.parametrize("name", SMALL | LONG)
def test_a_payload_that_claims_the_largest_size_keeps_to_its_memory(name):
    recipe = (SMALL | LONG)[name]
    for record in records_in(memoryview(recipe.blob())):
        if record.header.type in STATED:
            peak, _ = cost(record.header.type, record.payload, LARGEST, recipe.model())
            assert peak <= allowed(record.header.type, LARGEST)


def test_the_largest_alphabet_that_a_payload_can_list_keeps_to_its_memory():
    peak, content = cost(Coding.ALPHABET, equal_symbols(2**21, bytes(21 * 2**18)), 2**21)
    assert content == bytes(2**21)
    assert peak <= allowed(Coding.ALPHABET, 21 * 2**18)  # no block is smaller than its payload


def test_the_largest_model_of_mix_keeps_to_its_memory():
    peak, _ = cost(Coding.MIX, b"\0" + bytes(range(200)), LARGEST)
    assert 64 * MIB < peak <= allowed(Coding.MIX, LARGEST)


@pytest.mark.parametrize(
    ("coding", "payload"),
    [
        (Coding.ALPHABET, equal_symbols(LARGEST)),
        (Coding.ALPHABET, equal_symbols(100_000, bytes(10_000))),
        (Coding.MIX, bytes(9)),
    ],
    ids=["alphabet", "padded alphabet", "mix"],
)
def test_a_payload_too_short_for_what_it_declares_is_refused_at_once(coding, payload):
    peak, content = cost(coding, payload, LARGEST)
    assert (content, peak < 2**16) == (None, True)


@pytest.mark.parametrize("distinct", [4095, 4096, 2**16 - 1, 2**16, 2**18])
@pytest.mark.parametrize("coder", [huffman.encode, ans.encode], ids=["huffman", "ans"])
def test_the_densest_alphabets_that_are_written_still_open(distinct, coder):
    data = np.arange(distinct, dtype=">u8").tobytes()
    coded = alphabet.encode(memoryview(data), kind_of(dtype="V8"), coder)
    assert coded.coding == Coding.ALPHABET
    assert cost(coded.coding, coded.payload, len(data))[1] == data


def test_mix_stops_where_its_words_run_out():
    out = bytearray(b"?" * 2**16)
    with pytest.raises(entcoder.DamagedError):
        mix.decode(memoryview(bytes(range(41))), memoryview(out))
    assert out.endswith(b"?" * 60_000)


def test_the_last_byte_needs_no_table_as_a_context():
    data = b"ab" * 3000 + b"z"
    coded = context.encode(memoryview(data))
    assert coded.coding == Coding.CONTEXT
    assert cost(coded.coding, coded.payload, len(data))[1] == data
