"""docs/format/huffman.md"""

from fractions import Fraction

from tests.reference.reading import Bits, Bytes

TYPE = 2


def decode(payload, size, model=None):
    source, content = Bytes(payload), b""
    step = 2 ** source.number(1)
    while len(content) < size:
        content += decode_segment(source, min(step, size - len(content)))
    assert source.at_end()
    return content


def decode_segment(source, size):
    bits = Bits(source)
    if bits.bit():
        return source.take(size)
    nodes = build_tree(read_lengths(bits))
    places = {0: list(range(size))}  # which bytes of the segment pass through each node
    content, branches = bytearray(size), 0
    for number, bundle in enumerate(nodes):
        here = places[number]
        width = 1 if bundle is None else len(bundle).bit_length() - 1
        spent = list(zip(here, read_planes(source, len(here), width), strict=True))
        if bundle is None:
            for side in (0, 1):
                places[2 * branches + 1 + side] = [place for place, bit in spent if bit == side]
            branches += 1
        else:
            for place, index in spent:
                content[place] = bundle[index]
    return content


def read_lengths(bits):
    lengths, length, last, used = {}, 6, -2, 0
    while used < 1:
        first = last + 1 + bits.gamma()
        last = first + bits.gamma() - 1
        for value in range(first, last + 1):
            zeros = bits.unary()
            length += -zeros - 1 if bits.bit() else zeros
            lengths[value] = length
            used += Fraction(1, 2**length)
    assert used == 1
    return lengths


def build_tree(lengths):
    """The nodes in order: a leaf's bundle, or None for a branch."""
    leaves = []
    for length in set(lengths.values()):
        values = [value for value in lengths if lengths[value] == length]
        while values:
            width = len(values).bit_length() - 1
            leaves.append((length - width, width, values[: 2**width]))
            values = values[2**width :]
    nodes, depth, count = [], 0, 1
    while count:
        bundles = [bundle for at, _, bundle in sorted(leaves) if at == depth]
        nodes += bundles + [None] * (count - len(bundles))
        depth, count = depth + 1, 2 * (count - len(bundles))
    return nodes


def read_planes(source, count, width):
    numbers = []
    while len(numbers) < count:
        group = [0] * min(64, count - len(numbers))
        for _ in range(width):
            plane = Bits(source)
            group = [2 * number + plane.bit() for number in group]
        numbers += group
    return numbers
