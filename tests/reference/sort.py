"""docs/format/sort.md"""

from collections import defaultdict

from tests.reference.arithmetic import Decoder, restore_calls
from tests.reference.reading import Bytes

TYPE = 8
DIGITS = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 6]
COARSE = [0, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 5, 5, 5, 5]


class Model:
    def __init__(self, coder):
        self.coder, self.rows = coder, defaultdict(lambda: [0] * 16)

    def nibble(self, name, contexts, rates):
        rows = [self.rows[name, index, context] for index, context in enumerate(contexts)]
        nibble = self.coder.nibble([32 * (i + 1) + sum(row[i] for row in rows) for i in range(16)])
        for row, (gain, memory) in zip(rows, rates, strict=True):
            row[:] = [old - (old >> memory) + (i >= nibble) * 2**gain for i, old in enumerate(row)]
        return nibble

    def number(self, name, contexts, rates):
        kind, digits = self.nibble(name, contexts, rates), 0
        for place in range(DIGITS[kind]):
            digit = self.nibble((name, kind, place), [None, digits % 16], [(7, 8), (8, 6)])
            digits = 16 * digits + digit
        return sum(16**count for count in DIGITS[:kind]) + digits, kind


def read_matches(model, count):
    matches, recent, classes = [], [1, 1, 1, 1], [0] * 6
    for _ in range(count):
        numbers = []
        for field in ("literals", "distance", "length"):
            contexts = [None, (classes[-1], classes[-2]), (classes[-3], classes[-6])]
            number, kind = model.number(field, contexts, [(7, 7), (9, 7), (9, 7)])
            numbers.append(number)
            classes.append(kind)
        distance = recent[numbers[1]] if numbers[1] < 4 else numbers[1] - 3
        recent.remove(distance) if distance in recent else recent.pop()
        recent.insert(0, distance)
        matches.append((numbers[0], numbers[2] + 4, distance))
    return matches


def read_column(model, queue, size):
    column = []
    rank_mean, length_mean, last = defaultdict(int), defaultdict(int), defaultdict(int)
    while len(column) < size:
        byte = queue.pop(0)
        usual = last[byte], COARSE[length_mean[byte] >> 4]
        rank, rank_class = model.number(
            "rank",
            [byte, (rank_mean[byte] >> 4, rank_mean["all"] >> 4), (last["all"], usual), None],
            [(10, 5), (8, 7), (8, 6), (11, 2)],
        )
        means = length_mean[byte] >> 3, length_mean["all"] >> 3
        length, length_class = model.number(
            "run",
            [byte, means, (COARSE[rank_class], usual), None],
            [(9, 6), (8, 7), (8, 8), (8, 4)],
        )
        assert rank < 255
        queue.insert(rank + 1, byte)
        column += [byte] * (length + 1)
        for key, shift in ((byte, 2), ("all", 3)):
            rank_mean[key] += (16 * rank_class - rank_mean[key]) >> shift
            length_mean[key] += (16 * length_class - length_mean[key]) >> 2
            last[key] = COARSE[rank_class]
    assert len(column) == size
    return column


def unsort(column, starts):
    order = [starts[0], *(row for row in range(len(column)) if row != starts[0])]
    following = sorted(order, key=column.__getitem__)
    rows = [starts[0]]
    for _ in column:
        rows.append(following[rows[-1]])
    stride = (len(column) // len(starts) + 128) | 1
    assert (rows[:-1:stride], rows[-1]) == (starts, starts[0])
    return [column[row] for row in rows[1:]]


def read_literal(model, content, place, stretch, distance):
    def back(count):
        return content[-count] if count <= len(content) else 0

    was_right = len(content) > distance and back(distance + 1) == back(1)
    trust = 3 - place if place < 2 else int(was_right)
    guess_high, guess_low = divmod(back(distance), 16)
    beat = back(2) >> 4, len(content) % 4
    long = stretch >= 64
    rates = [(9, 10), (9, 10), (6, 10), (7, 10)] if long else [(6, 8), (10, 6), (9, 6), (9, 7)]
    high = model.nibble(("high", long), [None, back(1), beat, (trust, guess_high)], rates)
    contexts = [high, (back(1), high), (beat, high), (trust, high == guess_high, guess_low)]
    return 16 * high + model.nibble(("low", long), contexts, rates)


def decode(payload, size, _model):
    source = Bytes(payload)
    flags, count = source.number(1), source.number(3)
    filtered, form = divmod(flags, 4)
    assert filtered < 2
    assert form < 3
    if form == 1:
        distinct, stretches = source.number(1) + 1, source.number(1)
        queue = [*source.take(distinct), *[0] * (256 - distinct)]
        starts = [source.number(3) for _ in range(stretches)]
    model = Model(Decoder(source))
    matches = read_matches(model, count)
    literal_count = size - sum(length for _, length, _ in matches)
    if form == 0:
        literals = iter(source.take(literal_count))
    elif form == 1:
        literals = iter(unsort(read_column(model, queue, literal_count), starts))

    content, last_distance = bytearray(), 1
    matches.append((literal_count - sum(stretch for stretch, _, _ in matches), 0, 0))
    for stretch, length, distance in matches:
        for place in range(stretch):
            if form == 2:
                content.append(read_literal(model, content, place, stretch, last_distance))
            else:
                content.append(next(literals))
        for _ in range(length):
            content.append(content[-distance])
        last_distance = distance
    assert source.at_end()
    assert model.coder.offset == 0
    if filtered:
        restore_calls(content)
    return content
