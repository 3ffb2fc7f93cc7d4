"""The constants of the format, and where each field lies in scratch space."""

from typing import Final

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, u8

TOKENS: Final = 0
BUCKETS: Final = 1
MORE_RUN: Final = 2
MORE_LENGTH: Final = 3
LOW_BYTES: Final = 4
MIDDLE_BYTES: Final = 5
LONG_PARTS: Final = 6
LITERALS: Final = 7  # last, since only they can be as long as the block
FIELDS: Final = 8

SHORTEST: Final = 4
#: A token has three bits of the run of literals and five of the length. These values need more.
RUN_ESCAPE, LENGTH_ESCAPE = 7, 31

#: A bucket below this repeats the distance of one of so many sequences before.
HISTORY = 16
#: The next buckets each hold 256 distances, up to this one. The rest each hold 65,536.
NEAR = 1 << 15
FIRST_FAR = HISTORY + (NEAR >> 8)
#: In this last bucket, a long part says how many more times 65,536 to go back.
FARTHEST = 255

#: In a segment. Fewer would spend more on tables, and more would overflow the second-level cache.
MOST_SEQUENCES = 1 << 14
_ROOM = MOST_SEQUENCES + 192  # for what whole vectors touch past the end
#: A sequence can have three long parts, of three bytes each.
LONG_BYTES = 9
_LITERALS_ROOM = LONG_PARTS + LONG_BYTES
#: Scratch space for the fields is this much longer than the block.
FIELD_BYTES = _LITERALS_ROOM * _ROOM + 64


@inline
def field(fields: Span[u8], which: int) -> Span[u8]:
    return fields[(_LITERALS_ROOM if which == LITERALS else which) * _ROOM :]
