"""Transposes a block for `context`, where each byte is decoded after the byte before it.

Each lane codes its own *stripe*, a stretch of the block. A *row* has one byte of every stripe.
"""

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.spans import Span, View, i64, prefetch, recast, stack, u8
from entcoder.compiler.vectors import join, load, permutation, store

# Two vectors of four 16-byte quarters become two more: their low halves zipped, then their high.
_zip = permutation(
    quarter + half + lane + vector
    for half in (0, 8)
    for quarter in range(0, 64, 16)
    for lane in range(8)
    for vector in (0, 64)
)


@inline
def stripe_start(lane: int, size: int, lanes: int) -> int:
    """Where there is a remainder, the first stripes are one byte longer."""
    return lane * (size // lanes) + min(lane, size % lanes)


@inline
def _transpose(tile: Span[u8]) -> None:
    """Transpose each of four squares that lie side by side in 16 lines of 64 bytes.

    Each round of zipping rotates a byte's address within its square by one bit.
    """
    other = stack(u8, 1024)
    for _ in range(4):
        for line in range(0, 512, 64):
            store(other, 2 * line, _zip(join(load(tile, line, 64), load(tile, line + 512, 64))))
        tile, other = other, tile


@inline
def _restripe(block: Span[u8], rows: Span[u8], first_row: int, lanes: int, to_rows: bool) -> None:
    """`rows` holds some of the block's rows, from `first_row` on."""
    tile, starts = stack(u8, 1024), stack(i64, 64)
    for lane in range(lanes):
        starts[lane] = stripe_start(lane, len(block), lanes) + first_row
    # Whole cache lines of each stripe, since stripes a power of two apart evict one another.
    tiled = (len(rows) // lanes) & -64
    for group in range(0, lanes, 16):
        for top in range(0, tiled, 64):
            for line in range(16):
                prefetch(block, starts[group + line] + top + 128)
            if to_rows:
                for line in range(16):
                    store(tile, 64 * line, load(block, starts[group + line] + top, 64))
                _transpose(tile)
            for square in range(0, 64, 16):
                there = rows[(top + square) * lanes + group :]
                for line in range(16):
                    if to_rows:
                        store(there, line * lanes, load(tile, 64 * line + square, 16))
                    else:
                        store(tile, 64 * line + square, load(there, line * lanes, 16))
            if not to_rows:
                _transpose(tile)
                for line in range(16):
                    store(block, starts[group + line] + top, load(tile, 64 * line, 64))
    for lane in range(lanes):
        for row in range(tiled, (len(rows) - lane + lanes - 1) // lanes):
            if to_rows:
                rows[row * lanes + lane] = block[starts[lane] + row]
            else:
                block[starts[lane] + row] = rows[row * lanes + lane]


@routine
def stripes_to_rows(block: View[u8], rows: Span[u8], lanes: int) -> None:
    _restripe(recast(block, u8), rows[: len(block)], 0, lanes, True)


@routine
def rows_to_stripes(rows: View[u8], first_row: int, block: Span[u8], lanes: int) -> None:
    _restripe(block, recast(rows, u8), first_row, lanes, False)
