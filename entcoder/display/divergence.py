"""A divergence as text and as JSON fields."""

import math
from typing import Any

from entcoder.analysis.divergence import Divergence
from entcoder.display.symbols import symbol_label
from entcoder.display.text import columns, counted, indented


def fields(found: Divergence) -> dict[str, Any]:
    return {
        "entropy": found.entropy,
        "cross_entropy": _finite(found.cross_entropy),
        "kl_divergence": _finite(found.kl_divergence),
        "missing": found.missing,
        "mismatches": [term._asdict() | {"bits": _finite(term.bits)} for term in found.mismatches],
    }


def describe(found: Divergence, kind: str, head: str, *, in_full: bool = False) -> str:
    """`head` must already be printable. `in_full` lists every term, as an exercise needs."""
    if found.entropy is None:
        return f"{head}\n  P is empty, so there is nothing to code."
    rates = [
        ("entropy", _bits(found.entropy), f"bits per {kind}, with P's own frequencies"),
        ("KL divergence", _bits(found.kl_divergence), "more, for using Q's"),
        ("cross-entropy", _bits(found.cross_entropy), "in all"),
    ]
    sections = [[head, *columns(rates, "<><")]]
    heading = "symbol" if in_full and found.terms else "costliest"
    if listed := found.terms if heading == "symbol" else found.mismatches:
        terms = [
            (symbol_label(term.symbol, kind), _share(term.p), _share(term.q), _bits(term.bits))
            for term in listed
        ]
        sections.append(columns([(heading, "in P", "in Q", "adds"), *terms], "<>>>"))
    if found.kl_divergence == math.inf:
        lacked = symbol_label(found.mismatches[0].symbol, kind)
        if found.missing > 1:
            lacked += f" and {counted(found.missing - 1, 'other symbol')} of P"
        remedy = (
            "--smoothing gives it some weight" if in_full else "--smoothing 1 gives a finite figure"
        )
        sections.append([f"Q lacks {lacked}. {remedy}."])
    return indented(*sections)


def _finite(bits: float | None) -> float | None:
    return None if bits == math.inf else bits


def _bits(bits: float | None) -> str:
    return "infinite" if bits == math.inf else f"{bits:.4f}"


def _share(probability: float) -> str:
    return f"{100 * probability:.3g}%"
