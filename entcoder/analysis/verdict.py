"""One sentence on why an input will or won't compress, from estimates that carry no bias."""

from typing import NamedTuple

from entcoder.analysis.orders import Orders
from entcoder.analysis.structure import Structure

_WORTHWHILE = 0.95  # a size must fall to this share of another to count as smaller
_WORTH_A_SLOWER_METHOD = 0.9
_MUCH_REPEATED = 0.6
_OVERHEAD_BYTES = 64  # framing and a small table
_LEAST_FOR_CONTEXT = 1 << 14  # in fewer bytes, the tables of `context` can cost all that it saves
_NO_GAIN = 0.99
_OR_LEVELS = ", -3 for speed, or --best for the smallest file"


class Verdict(NamedTuple):
    method: str | None
    sentence: str


def verdict_on(size: int, huffman_bits: int, orders: Orders, structure: Structure) -> Verdict:
    """All of the arguments describe the input as bytes."""
    if size <= _OVERHEAD_BYTES:
        return Verdict(None, "It is too short to compress." if size else "It is empty.")
    if not huffman_bits:
        return Verdict("huffman", "It is one byte repeated, so the default leaves next to nothing.")
    alone, after_one, after_two = orders.held_out
    in_columns, with_repeats = alone - structure.width_saving, alone - structure.repeat_saving
    best = min(after_two, in_columns, with_repeats)
    if best > 8 * _WORTHWHILE:
        return Verdict(
            None,
            "It will not compress by much, if at all: it looks random, "
            "as compressed and encrypted data do.",
        )
    if (8 - best) * size / 8 < _OVERHEAD_BYTES:
        return Verdict(None, "It is too short to compress: framing would cost more than is saved.")

    huffman = max(huffman_bits / size, alone)
    # Repeats come first, as they would otherwise pass for the work of context.
    if with_repeats < max(_MUCH_REPEATED * alone, _WORTHWHILE * min(after_two, in_columns)):
        return _use("auto", "long stretches of it repeat", _OR_LEVELS)
    if structure.width and in_columns < _WORTHWHILE * alone:
        things = "numbers" if structure.width <= 8 else "records"
        return _use("auto", f"it is made of {things} {structure.width} bytes wide")
    if after_two < _WORTH_A_SLOWER_METHOD * after_one:
        reason = "the last few bytes predict the next"
        return _use(
            "auto", f"it is text, where {reason}" if structure.is_text else reason, _OR_LEVELS
        )
    if after_one < _WORTH_A_SLOWER_METHOD * alone:
        if _WORTHWHILE * sum(structure.profile) / len(structure.profile) < after_one:
            return _use("auto", "its parts differ from one another")
        # Where a second byte tells even a little more, many further ones usually tell much more.
        is_all = after_two > _NO_GAIN * after_one
        method = "context" if is_all and size >= _LEAST_FOR_CONTEXT else "auto"
        return _use(method, "each byte predicts the next")
    if alone < _WORTHWHILE * huffman and (huffman - alone) * size / 8 > _OVERHEAD_BYTES:
        return _use("ans", "its bytes are so skewed that whole-bit Huffman codewords waste space")
    if huffman < 8 * _WORTHWHILE:
        return Verdict(
            "huffman",
            "It compresses because some bytes are commoner than others: "
            "the default, -m huffman, gets nearly all of that.",
        )
    return Verdict("mix", "It compresses a little, because of faint patterns: use --best.")


def _use(method: str, reason: str, otherwise: str = "") -> Verdict:
    return Verdict(method, f"It compresses because {reason}: use -m {method}{otherwise}.")
