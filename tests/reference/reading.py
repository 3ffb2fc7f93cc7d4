"""Bytes and bits, read one at a time."""


class Bytes:
    def __init__(self, data):
        self.data, self.position = bytes(data), 0

    def take(self, count):
        assert self.position + count <= len(self.data)
        self.position += count
        return self.data[self.position - count : self.position]

    def number(self, width):
        return int.from_bytes(self.take(width), "little")

    def rest(self):
        return self.take(len(self.data) - self.position)

    def at_end(self):
        return self.position == len(self.data)


class Bits:
    """Takes bytes from `source` as it needs them, so the rest of its last byte is padding."""

    def __init__(self, source):
        self.source, self.waiting = source, []

    def bit(self):
        if not self.waiting:
            self.waiting = [int(digit) for digit in f"{self.source.number(1):08b}"]
        return self.waiting.pop()

    def number(self, width):
        return sum(self.bit() << place for place in range(width))

    def unary(self):
        zeros = 0
        while not self.bit():
            zeros += 1
        return zeros

    def gamma(self):
        width = self.unary()
        return 2**width + self.number(width)
