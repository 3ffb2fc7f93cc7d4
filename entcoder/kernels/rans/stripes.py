"""Gives each lane its own stretch of the block, so that it knows the byte before its next one."""

from entcoder.kernels.base.jit import inline, routine
from entcoder.kernels.base.spans import Span, View, i64, recast, stack, u8
from entcoder.kernels.base.vectors import join, load, permutation, store

_zip = permutation(lane + half for lane in range(16) for half in (0, 16))


@inline
def stripe_start(lane: int, size: int, lanes: int) -> int:
    """Where there is a remainder, the first stripes are one byte longer."""
    return lane * (size // lanes) + min(lane, size % lanes)


@inline
def _transpose(tile: Span[u8]) -> None:
    """Turn 16 rows of 16 bytes. Each round of zipping rotates a byte's address by one bit."""
    other = stack(u8, 256)
    for _ in range(4):
        for row in range(0, 128, 16):
            store(other, 2 * row, _zip(join(load(tile, row, 16), load(tile, row + 128, 16))))
        tile, other = other, tile


@inline
def _restripe(block: Span[u8], rows: Span[u8], lanes: int, to_rows: bool) -> None:
    tile, starts = stack(u8, 256), stack(i64, 65)
    for lane in range(lanes + 1):
        starts[lane] = stripe_start(lane, len(block), lanes)
    tiled = len(block) // lanes & -16
    for group in range(0, lanes, 16):
        for top in range(0, tiled, 16):
            for line in range(16):
                across, down = starts[group + line] + top, (top + line) * lanes + group
                store(tile, 16 * line, load(block, across, 16) if to_rows else load(rows, down, 16))
            _transpose(tile)
            for line in range(16):
                across, down = starts[group + line] + top, (top + line) * lanes + group
                store(
                    rows if to_rows else block,
                    down if to_rows else across,
                    load(tile, 16 * line, 16),
                )
    for lane in range(lanes):
        for row in range(tiled, starts[lane + 1] - starts[lane]):
            if to_rows:
                rows[row * lanes + lane] = block[starts[lane] + row]
            else:
                block[starts[lane] + row] = rows[row * lanes + lane]


@routine
def stripes_to_rows(block: View[u8], rows: Span[u8], lanes: int) -> None:
    _restripe(recast(block, u8), rows, lanes, True)


@routine
def rows_to_stripes(rows: View[u8], block: Span[u8], lanes: int) -> None:
    _restripe(block, recast(rows, u8), lanes, False)
