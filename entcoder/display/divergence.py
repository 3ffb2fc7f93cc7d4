"""A divergence as text and as JSON fields."""

import math
from typing import Any

from entcoder.analysis.divergence import Divergence
from entcoder.display.symbols import symbol_field, symbol_label
from entcoder.display.text import columns, counted


def fields(found: Divergence) -> dict[str, Any]:
    return {
        "entropy": found.entropy,
        "cross_entropy": _finite(found.cross_entropy),
        "kl_divergence": _finite(found.kl_divergence),
        "missing": found.missing,
        "mismatches": [
            term._asdict() | {"symbol": symbol_field(term.symbol), "bits": _finite(term.bits)}
            for term in found.mismatches
        ],
    }


def describe(found: Divergence, kind: str, p_name: str, q_name: str) -> str:
    """Names must already be printable."""
    head = f"{p_name} (P), coded with the frequencies of {q_name} (Q)"
    if found.entropy is None:
        return f"{head}\n  P is empty, so there is nothing to code."
    rates = [
        ("entropy", _bits(found.entropy), f"bits per {kind}, with P's own frequencies"),
        ("KL divergence", _bits(found.kl_divergence), "more, for using Q's"),
        ("cross-entropy", _bits(found.cross_entropy), "in all"),
    ]
    sections = [[head, *columns(rates, "<><")]]
    if found.mismatches:
        terms = [
            (symbol_label(term.symbol, kind), _share(term.p), _share(term.q), _bits(term.bits))
            for term in found.mismatches
        ]
        sections.append(columns([("costliest", "in P", "in Q", "adds"), *terms], "<>>>"))
    if found.kl_divergence == math.inf:
        lacked = symbol_label(found.mismatches[0].symbol, kind)
        if found.missing > 1:
            lacked += f" and {counted(found.missing - 1, 'other symbol')} of P"
        sections.append([f"Q lacks {lacked}. --smoothing 1 gives a finite figure."])
    return "\n\n  ".join("\n  ".join(lines) for lines in sections)


def _finite(bits: float | None) -> float | None:
    return None if bits == math.inf else bits


def _bits(bits: float | None) -> str:
    return "infinite" if bits == math.inf else f"{bits:.4f}"


def _share(probability: float) -> str:
    return f"{100 * probability:.3g}%"
