"""docs/format/ans.md: type 4."""

from tests.reference.ans import decode_symbols, read_roots, read_states, share_slots
from tests.reference.reading import Bits, Bytes

TYPE = 4


def decode(payload, size, model=None):
    source = Bytes(payload)
    states = read_states(source)
    lanes, precision = len(states), source.number(1)
    before, bits = source.take(lanes), Bits(source)
    contexts = [value for value, root in enumerate(read_roots(bits)) if root]
    tables = {context: share_slots(read_roots(bits), precision) for context in contexts}

    def table_after(symbols):
        return tables[before[len(symbols)] if len(symbols) < lanes else symbols[-lanes]]

    symbols = decode_symbols(source.rest(), states, size, table_after)
    return b"".join(symbols[lane::lanes] for lane in range(lanes))
