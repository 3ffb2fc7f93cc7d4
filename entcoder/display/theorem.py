"""The constructions and block sizes beside the entropy, as text and as JSON fields."""

from typing import Any

from entcoder.codes.theorem import CodeComparison
from entcoder.display import exact
from entcoder.display.page import Grid, Page


def fields(found: CodeComparison) -> dict[str, Any]:
    return {
        "distinct": len(found.source),
        "radix": found.radix,
        "entropy": found.source.entropy,
        "codes": [
            {
                "construction": construction,
                "block": block,
                "mean_length": float(means[block]),
                "lower_bound": found.lower_bound,
                "upper_bound": _upper_bound(found, construction, block),
            }
            for block in found.blocks
            for construction, means in found.mean_lengths.items()
        ],
    }


def _upper_bound(found: CodeComparison, construction: str, block: int) -> float | None:
    if construction == "fano" and found.radix > 2:  # the proof is for two digits
        return None
    return found.lower_bound + (2 if construction == "elias" else 1) / block


def page(found: CodeComparison, name: str = "") -> Page:
    """`name` must already be printable."""
    entropy, means = found.lower_bound, found.mean_lengths
    rows = [
        ["block N", "codewords", "H", "Huffman", "Fano", "Shannon", "H + 1/N", "Elias", "H + 2/N"]
    ]
    for block in found.blocks:
        huffman, fano, shannon, elias = (exact.rate(each[block]) for each in means.values())
        rates = entropy, huffman, fano, shannon, entropy + 1 / block, elias, entropy + 2 / block
        rows.append([str(block), f"{len(found.source) ** block:,}", *(f"{r:.4f}" for r in rates)])
    unit = "bits" if found.radix == 2 else f"digits of radix {found.radix}"
    return Page(
        [
            f"{name}: " * bool(name) + exact.described(found.source),
            f"mean length in {unit} per symbol, coding N independent symbols at a time",
        ],
        Grid(rows, ">" * len(rows[0])),
        [
            "No uniquely decodable code goes below the entropy H, and none beats Huffman's.",
            "His and Shannon's stay below H + 1/N, and Shannon-Fano-Elias below H + 2/N.",
        ],
        exact.left_out(found.source),
    )
