"""The constants of the format, and where each field lies in scratch space."""

from typing import Final

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, u8

#: The literals come last, since only they can be as long as the block.
TOKENS, BUCKETS, MORE_RUN, MORE_LENGTH, LOW_BYTES, MIDDLE_BYTES, LONG_PARTS, LITERALS = range(8)
FIELDS: Final = 8

SHORTEST = 4
#: A token has three bits of the run of literals and five of the length. These values need more.
RUN_ESCAPE, LENGTH_ESCAPE = 7, 31

#: A bucket below this repeats the distance of one of so many sequences before.
HISTORY = 16
#: The next buckets each hold 256 distances, up to this one. The rest each hold 65,536.
NEAR = 1 << 15
FIRST_FAR = HISTORY + (NEAR >> 8)
#: The longest distance.
WINDOW = NEAR + ((256 - FIRST_FAR) << 16)

#: In a segment. Fewer would spend more on tables, and more would overflow the second-level cache.
MOST_SEQUENCES = 1 << 14
_ROOM = MOST_SEQUENCES + 192  # for what whole vectors touch past the end
#: Scratch space for the fields is this much longer than the block.
FIELD_BYTES = 12 * _ROOM + 64


@inline
def field(fields: Span[u8], which: int) -> Span[u8]:
    """A sequence can have two long parts, of three bytes each."""
    return fields[(12 if which == LITERALS else which) * _ROOM :]
