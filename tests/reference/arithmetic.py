"""The arithmetic decoder and the call filter of docs/format/sort.md, which `mix` uses too."""


class Decoder:
    def __init__(self, source):
        self.source, self.range, self.offset = source, 2**32, source.number(4)

    def narrow(self, start, width):
        self.offset, self.range = self.offset - start, width
        assert 0 <= self.offset < self.range
        if self.range < 2**30:
            self.range, self.offset = self.range << 32, (self.offset << 32) + self.source.number(4)

    def bit(self, chance):
        split = (self.range >> 16) * chance
        if self.offset < split:
            self.narrow(0, split)
            return 1
        self.narrow(split, self.range - split)
        return 0

    def nibble(self, sums):
        scale = self.range.bit_length() - 31
        unit = ((self.range >> scale) // sums[15]) << scale
        nibble = next(value for value in range(16) if self.offset < unit * sums[value])
        start = unit * sums[nibble - 1] if nibble else 0
        self.narrow(start, unit * sums[nibble] - start)
        return nibble


def restore_calls(content):
    for at in range(len(content) - 4):
        if content[at] == 0xE8 and content[at + 4] in (0, 255):
            target = (int.from_bytes(content[at + 1 : at + 5], "little") - at) % 2**25
            target -= 2**25 * (target >= 2**24)
            content[at + 1 : at + 5] = target.to_bytes(4, "little", signed=True)
