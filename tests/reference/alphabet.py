"""docs/format/alphabet.md"""

from tests.reference import ans, huffman
from tests.reference.reading import Bits, Bytes

TYPE = 5


def decode(payload, size, model=None):
    source = Bytes(payload)
    reverse, distinct, count = map(source.number, (1, 3, 3))
    alphabet = read_alphabet(source, distinct)
    if reverse:
        alphabet = [symbol[::-1] for symbol in alphabet]
    bundles = cut_into_bundles(alphabet, read_part(source, distinct))
    numbers, plain = read_part(source, count), Bits(source)
    chosen = [bundles[number] for number in numbers]
    content = b"".join(bundle[plain.number(len(bundle).bit_length() - 1)] for bundle in chosen)
    assert source.at_end()
    assert distinct * ((distinct // 256).bit_length() - 1) <= 8 * len(payload)
    return content


def read_part(source, size):
    kind, payload = source.number(1), source.take(source.number(3))
    if kind < 2:
        content = payload * size if kind else payload
    else:
        content = {2: huffman, 3: ans}[kind].decode(payload, size, None)
    assert len(content) == size
    return bytes(content)


def read_alphabet(source, distinct):
    sizes, shared, steps = (read_part(source, distinct) for _ in range(3))
    rests = Bytes(read_part(source, sum(sizes) - sum(shared) - distinct))
    alphabet, previous = [], b""
    for size, same, step in zip(sizes, shared, steps, strict=True):
        differing = ((previous + b"\0")[same] + step) % 256
        previous = previous[:same] + bytes([differing]) + rests.take(size - same - 1)
        alphabet.append(previous)
    return alphabet


def cut_into_bundles(alphabet, classes):
    bundles = []
    for wanted in sorted(set(classes)):
        members = [symbol for symbol, its in zip(alphabet, classes, strict=True) if its == wanted]
        while members:
            size = 2 ** (len(members).bit_length() - 1)
            bundles.append(members[:size])
            members = members[size:]
    assert len(bundles) <= 256
    return bundles
