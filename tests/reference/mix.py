"""docs/format/mix.md"""

from bisect import bisect_left
from collections import defaultdict
from functools import cache

from tests.reference.arithmetic import Decoder, restore_calls
from tests.reference.reading import Bytes

TYPE = 9
RATES = [1, 2, 2, 3, 3, 4, 5, 5]


def hashed(state, value):
    return (state * 0x2545F491 + value) % 2**32


def wrapped(number):
    return (number + 2**31) % 2**32 - 2**31


def clamp(logit):
    return max(-4095, min(logit, 4095))


def squash(logit):
    return max(1, min(round(65536 / (1 + 2 ** (-logit / 256))), 65535))


@cache
def first_opinion(level):
    return (bisect_left(range(-4096, 4096), 2048 * level + 1024, key=squash) - 4096) << 16


class History:
    def __init__(self, size):
        self.content = bytearray()
        self.word = self.last_word = self.shape = self.line = self.last_line = 0
        self.field = self.field_text = self.field_above = 0
        self.field_starts, self.followers = [0] * 64, [0] * 256
        self.width, self.scores, self.tallies = 2, defaultdict(int), defaultdict(int)
        self.match = self.length = self.misses = 0
        self.places, self.slots = defaultdict(int), [0, 0]
        self.place_bits = min(size.bit_length() + 1, 22)

    def back(self, distance):
        return self.content[-distance] if distance <= len(self.content) else 0

    def last(self, count, skip=0):
        return sum(self.back(skip + 1 + index) << (8 * index) for index in range(count))

    def expected(self):
        return 256 + self.content[self.match] if self.match else 0

    def trust(self):
        grade = self.length // 2 if self.length < 8 else min(self.length.bit_length(), 9)
        return 4 * (grade + 1) + min(self.misses, 3)

    def contexts(self):
        at, byte, width = len(self.content), self.back(1), self.width
        trend = (2 * self.back(width) - self.back(2 * width)) % 256
        slope = (byte - self.back(width + 1)) % 256
        column = at - self.line
        over = self.content[self.last_line + column] if self.last_line + column < self.line else 0
        above = self.content[self.field_above] if self.field_above < at else 0
        return [
            *(self.last(order) for order in range(5)),
            hashed(self.last(2, skip=4), self.last(4)),
            self.word or hashed(self.last_word, byte),
            hashed(self.word or byte, 31 * self.last_word),
            self.last(2, skip=1),
            2**20 * self.back(width) + 2**10 * width + at % width,
            512 * trend + 2 * slope + at % 2,
            hashed(256 * self.field + above, self.field_text),
            256 * self.followers[byte] + byte,
            self.shape,
            256 * self.expected() + byte,
            256 * min(column, 255) + over,
        ]

    def add(self, byte):
        before = self.back(1)
        self.content.append(byte)
        at = len(self.content)
        self.followers[before] = (256 * self.followers[before] + byte) % 2**16
        self.follow_words(byte)
        self.follow_fields(byte, at)
        if at >= 32:
            self.follow_match(byte, at)
        self.follow_widths(byte, before, at)

    def follow_words(self, byte):
        text, kind = bytes([byte]), byte
        if text.isalpha() or byte >= 128:
            self.word, kind = hashed(self.word, text.lower()[0]), 65 if text.isupper() else 97
        elif self.word:
            self.last_word, self.word = self.word, 0
        if text.isdigit() or kind != self.shape % 256:
            self.shape = (256 * self.shape + (48 if text.isdigit() else kind)) % 2**32

    def follow_fields(self, byte, at):
        if byte == 10:
            self.last_line, self.line = self.line, at
        if byte in b"\n\t,":
            self.field = 0 if byte == 10 else min(self.field + 1, 63)
            self.field_above, self.field_text = self.field_starts[self.field], 0
            self.field_starts[self.field] = at
        else:
            self.field_above, self.field_text = self.field_above + 1, hashed(self.field_text, byte)

    def follow_match(self, byte, at):
        if self.match:
            if self.content[self.match] == byte:
                self.length += 1
                self.misses -= self.misses > 0 and self.length % 16 == 0
            else:
                self.length, self.misses = 0, self.misses + 1
            self.match = 0 if self.misses > 8 else self.match + 1
        for slot, shortest in zip(self.slots, (12, 5), strict=True):
            candidate, self.places[slot] = self.places[slot], at
            if self.length < shortest and 0 < candidate < at:
                length = 0
                while length < 32 and self.content[candidate - 1 - length] == self.back(1 + length):
                    length += 1
                if length >= shortest:
                    self.match, self.length, self.misses = candidate, length, 0
        u, v, w = map(Bytes(self.content[-12:]).number, (4, 4, 4))
        keys = hashed(hashed(hashed(u, v), w), 0), hashed(w, 0)
        self.slots = [key >> (32 - self.place_bits) for key in keys]

    def follow_widths(self, byte, before, at):
        widths = range(2, 514)
        if at >= 514 and byte != before:
            for width in widths:
                self.tallies[width] += self.content[-1 - width] == byte
        if at % 128 == 0:
            for width in widths:
                self.scores[width] += self.tallies.pop(width, 0) - (self.scores[width] >> 4)
            best = max(widths, key=self.scores.get)
            if 7 * self.scores[best] > 8 * self.scores[self.width]:
                self.width = best


class Slots:
    """A slot is a check, then 15 nodes. A node is (count, last two bits, chance)."""

    def __init__(self, size):
        self.lines = 2 ** min(size.bit_length() + 1, 20)
        self.table = defaultdict(lambda: self.new(0))

    def new(self, check):
        return [check, *[(0, 0, 1024)] * 15]

    def find(self, context, lane, partial):
        key = hashed(context, (lane + 16 * partial) * 0x9E3779B1)
        key = (key ^ (key >> 15)) * 0x2C1B3C6D % 2**32
        check, line = key >> 16, (key ^ (key >> 12)) % self.lines
        for side in (0, 1):
            if self.table[line, side][0] == check:
                return (line, side), list(self.table[line, side])
        side = self.table[line, 1][1][0] < self.table[line, 0][1][0]
        return (line, int(side)), self.new(check)


def updated(node, bit):
    count, bits, chance = node
    gap = 2047 - chance if bit else chance
    step = -(-gap >> RATES[count])
    return min(count + 1, 7), (2 * bits + bit) % 4, chance + step if bit else chance - step


class Mixer:
    def __init__(self, coder):
        self.coder, self.opinions, self.knots = coder, {}, defaultdict(int)
        self.weights = defaultdict(lambda: [0] * 32)
        self.weights.update({("partial", n): [10240] * 16 + [4096] * 16 for n in range(256)})

    def bit(self, nodes, partial, before, match, at):
        keys = [("match", match, partial.bit_length())]
        self.opinions.setdefault(keys[0], 0)
        for lane, (count, bits, chance) in enumerate(nodes[1:]):
            keys.append((lane, count, bits, chance >> 6))
            self.opinions.setdefault(keys[-1], first_opinion(chance >> 6) if count else 0)
        inputs = [clamp(self.opinions[key] >> 16) for key in keys]
        inputs += [((chance - 1024) * count) >> 3 for count, _, chance in nodes]
        known = tuple(count > 0 for count, _, _ in nodes[2:8])
        names = ("partial", partial), ("before", before), ("known", known), ("match", match)
        sets = [self.weights[name] for name in names]
        weights = [wrapped(sum(column)) for column in zip(*sets, strict=True)]
        products = (wrapped((w >> 4) * x) >> 4 for w, x in zip(weights, inputs, strict=True))
        logit = clamp(wrapped(sum(products)) >> 8)

        knot, between = divmod(logit, 512)
        shares = {
            (partial, match > 0, knot): 512 - between,
            (partial, match > 0, knot + 1): between,
        }
        correction = sum(self.knots[key] * share for key, share in shares.items()) >> 23
        chance = squash(clamp(logit + correction))
        bit = self.coder.bit(chance)

        error = 65536 * bit - chance
        if abs(error) > 2:
            for key, share in shares.items():
                self.knots[key] = wrapped(self.knots[key] + ((error * share) >> 9))
        error = 65536 * bit - squash(logit)
        if abs(error) >= 512:
            scaled = (error * (4 + 163840 // (at + 4096))) >> 6
            steps = [(x * scaled + 32768) >> 16 for x in inputs]
            for weights in sets:
                weights[:] = [wrapped(w + step) for w, step in zip(weights, steps, strict=True)]
            for key in keys:
                self.opinions[key] = wrapped(self.opinions[key] + 3 * error)
        return bit


def decode_byte(history, slots, mixer, trust):
    contexts, expected, partial = history.contexts(), history.expected(), 1
    for places in ((7, 6, 5, 4), (3, 2, 1, 0)):
        found = [slots.find(context, lane, partial) for lane, context in enumerate(contexts)]
        node = 1
        for place in places:
            agrees = (expected >> (place + 1)) == partial
            match = 2 * trust + (expected >> place) % 2 if agrees else 0
            nodes = [slot[node] for _, slot in found]
            bit = mixer.bit(nodes, partial, history.back(1), match, len(history.content))
            for _, slot in found:
                slot[node] = updated(slot[node], bit)
            partial, node = 2 * partial + bit, 2 * node + bit
        slots.table.update(found)
    return partial - 256


def decode(payload, size, _model):
    source = Bytes(payload)
    filtered = source.number(1)
    assert filtered < 2
    history, slots, mixer, records = History(size), Slots(size), Mixer(Decoder(source)), [0] * 2**16
    for _ in range(size):
        expected, trust = history.expected(), history.trust()
        kind = 65536 * (trust >> 2) + 256 * history.back(1) + expected % 256
        number = ((kind * 0x9E3779B1) >> 16) % 2**16
        reliable = expected and records[number] >= 64000
        if reliable and mixer.coder.bit(records[number]):
            byte = expected - 256
        else:
            byte = decode_byte(history, slots, mixer, 44 if reliable else trust)
        pace = 2**6 if reliable else 2**4
        if byte == expected - 256:
            records[number] += -((records[number] - 65535) // pace)
        elif expected:
            records[number] -= records[number] // pace
        history.add(byte)
    assert source.at_end()
    assert mixer.coder.offset == 0
    if filtered:
        restore_calls(history.content)
    return history.content
