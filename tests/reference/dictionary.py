"""docs/format/dictionary.md"""

import base64
import json

from xxhash import xxh3_64_intdigest

from tests.reference import lz
from tests.reference.trained import canonical, read

TYPE = 12


def decode(payload, size, model):
    saved = json.loads(model)
    text, lengths = base64.b64decode(saved["text"]), saved["lengths"]
    check = xxh3_64_intdigest(b"".join(map(bytes, lengths)) + text) % 2**32
    assert payload[:4] == check.to_bytes(4, "little") == bytes.fromhex(saved["id"])
    if size > 16384:
        return lz.decode(payload[4:], size, history=text)

    digits = "".join(f"{byte:08b}"[::-1] for byte in payload[4:])
    assert payload[-1]
    digits, width = digits[: digits.rindex("1")], digits.index("1")
    count = int("1" + digits[width + 1 : 2 * width + 1][::-1], 2) - 1
    bits, codes = iter(digits[2 * width + 1 :]), [*map(canonical, lengths)]
    fields = []

    def read_field(count):
        fields.append(bytes(read(bits, codes[len(fields)]) for _ in range(count)))
        return fields[-1]

    tokens, buckets = read_field(count), read_field(count)
    more = read_field(sum(token // 32 == 7 for token in tokens))
    more += read_field(sum(token % 32 == 31 for token in tokens))
    read_field(sum(bucket >= 16 for bucket in buckets))
    read_field(sum(bucket >= 144 for bucket in buckets))
    read_field(3 * (buckets + more).count(255))
    literals = bytearray()
    while bits.__length_hint__():
        literals.append(read(bits, codes[7]))
    lz.expand([*fields, literals], content := bytearray(text), [1] * 16)
    return content[len(text) :]
