"""docs/format/ans.md: tables, the coder, and type 3."""

from tests.reference.reading import Bits, Bytes

TYPE = 3


def decode(payload, size, model=None):
    source = Bytes(payload)
    states = read_states(source)
    bits, tables = Bits(source), []
    while len(tables) * 2**17 < size:
        segments, precision = bits.gamma(), bits.number(4)
        tables += [share_slots(read_roots(bits), precision)] * segments
    return decode_symbols(source.rest(), states, size, lambda symbols: tables[len(symbols) >> 17])


def read_states(source):
    return [source.number(4) for _ in range(source.number(1))]


def read_roots(bits):
    roots, previous = [0] * (bits.gamma() - 1), 0
    while len(roots) < 256:
        for _ in range(bits.gamma()):
            width = max(previous.bit_length() - 2, 0)
            previous = (bits.gamma() - 1) * 2**width + bits.number(width) + 1
            roots.append(previous)
        if len(roots) < 256:
            roots += [0] * bits.gamma()
    assert len(roots) == 256
    return roots


def share_slots(roots, precision):
    """For each slot: its owner, the owner's frequency, and the slot less the owner's start."""
    weights = {value: root**2 for value, root in enumerate(roots) if root}
    rare = sum(weights.values()) >> precision
    shares = {value: 1 for value in weights if weights[value] <= rare}
    waiting = [value for value in weights if value not in shares]
    skipped = roots.index(max(roots))
    for value in [value for value in waiting if value != skipped]:
        slots, weight = 2**precision - sum(shares.values()), sum(map(weights.get, waiting))
        waiting.remove(value)
        fair = (weights[value] * slots + (weight >> 1)) // weight
        shares[value] = max(1, min(fair, slots - len(waiting)))
    shares[skipped] = 2**precision - sum(shares.values())
    return [(value, shares[value], nth) for value in weights for nth in range(shares[value])]


def decode_symbols(data, states, size, table_after):
    source, symbols = Bytes(data), bytearray()
    stack = [source.number(2) for _ in range(len(data) // 2)]
    for index in range(size):
        lane, table = index % len(states), table_after(symbols)
        rest, slot = divmod(states[lane], len(table))
        symbol, frequency, nth = table[slot]
        symbols.append(symbol)
        states[lane] = frequency * rest + nth
        if states[lane] < 2**16:
            states[lane] = (states[lane] << 16) | stack.pop()
    assert (stack, set(states), source.rest()) == ([], {2**16}, b"")
    return symbols
