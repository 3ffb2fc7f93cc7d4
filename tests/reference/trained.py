"""docs/format/trained.md"""

import json

from xxhash import xxh3_64_intdigest

TYPE = 6


def decode(payload, size, model):
    fields = json.loads(model)
    assert (fields["format"], fields["version"]) == ("entcoder model", 1)
    alphabet = [symbol.encode("utf-8", "surrogateescape") for symbol in fields["alphabet"]]
    numbers = [len(alphabet), *map(len, alphabet), *fields["lengths"], *fields["letter_lengths"]]
    identity = b"".join(number.to_bytes(4, "little") for number in numbers) + b"".join(alphabet)
    check = (xxh3_64_intdigest(identity) % 2**32).to_bytes(4, "little")
    assert payload[:4] == check == bytes.fromhex(fields["id"])

    symbols, letters = canonical(fields["lengths"]), canonical(fields["letter_lengths"])
    bits, content = iter("".join(f"{byte:08b}" for byte in payload[4:])), bytearray()
    while len(content) < size:
        number = read(bits, symbols)
        if number < len(alphabet):
            content += alphabet[number]
        else:
            while (letter := read(bits, letters)) != 256:
                content.append(letter)
    assert "".join(bits) in ["0" * padding for padding in range(8)]
    return content


def canonical(lengths):
    code, value, previous = {}, 0, 0
    for length, number in sorted((length, number) for number, length in enumerate(lengths)):
        value <<= length - previous
        code[f"{value:0{length}b}"] = number
        value, previous = value + 1, length
    return code


def read(bits, code):
    word = ""
    while word not in code:
        word += next(bits)
    return code[word]
