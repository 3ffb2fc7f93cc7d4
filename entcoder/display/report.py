"""A compression report as a sum that leads from the entropy to the bits achieved."""

from collections.abc import Iterator

from entcoder.display.text import annotated, chain_rows, counted
from entcoder.results import Report

_DIVERGENCE = "KL divergence"
_LARGE_SAVING = 0.07


class Totals:
    """What several inputs come to."""

    def __init__(self) -> None:
        self.files = self._input_bytes = self._output_bytes = self._judged_bytes = 0
        self._spare_bytes = 0.0

    def add(self, report: Report) -> None:
        self.files += 1
        self._input_bytes += report.input_bytes
        self._output_bytes += report.output_bytes
        if report.context_saving is not None:
            self._judged_bytes += report.output_bytes
            self._spare_bytes += report.context_saving * report.output_bytes

    def text(self) -> str:
        line = f"{self.files:,} files: {sizes(self._input_bytes, self._output_bytes)}"
        return "\n  ".join([line, *_advice(self._spare_bytes / max(self._judged_bytes, 1))])


def sizes(before: int, after: int) -> str:
    return f"{before:,} -> {counted(after, 'byte')}" + (
        f" ({after / before:.1%})" if before else ""
    )


def _advice(saving: float) -> list[str]:
    advice = f"It could be about {saving:.0%} smaller, or more: try -3, -m auto or --best."
    return [advice] if saving >= _LARGE_SAVING else []


def _base_saving(report: Report) -> list[str]:
    saved = report.base_saved_bytes
    if saved is None:
        return []
    if saved <= 0:
        return ["The base saved nothing: it has no tensor that is close to one of these."]
    share = saved / (saved + report.output_bytes)
    return [f"The base saved about {counted(saved, 'byte')}, {share:.0%} of the size without it."]


def headline(report: Report, source: str, target: str) -> str:
    """Names must already be printable."""
    return f"{source} -> {target}: {sizes(report.input_bytes, report.output_bytes)}"


def one_line(report: Report, source: str, target: str) -> str:
    line = headline(report, source, target)
    if report.bits_per_symbol is not None:
        line += f", {report.bits_per_symbol:.3f} bits per {report.symbol_kind}"
    return line if report.entropy is None else f"{line}, entropy {report.entropy:.3f}"


def in_full(report: Report, source: str, target: str) -> str:
    rows = annotated(terms(report), "<>") if report.symbols else []
    if details := parts(report):
        rows += ["in detail:", *annotated(details, "<>")]
        chains = [(f"  {label}", chain) for label, chain in chain_rows(report.chains)]
        rows += annotated(chains, "<") if chains else []
    advice = [*_base_saving(report), *_advice(report.context_saving or 0)]
    if "delta" in report.blocks:
        advice.append("Keep the base: this file cannot be restored without it.")
    return "\n  ".join([headline(report, source, target), *rows, *advice])


def parts(report: Report) -> list[tuple[str, str, str]]:
    """What each step of the coding saved or cost, beside its own entropy."""
    rows, raw_bits = [], 8 * report.input_bytes / max(report.symbols, 1)
    for name, rates in report.parts.items():
        bits, entropy = rates["bits_per_symbol"] or 0.0, rates["entropy"]
        if bits < 0:
            why = f"saved, of the raw {raw_bits:.3g}"
        else:
            why = "spent" if entropy is None else f"spent; entropy {entropy:.4f}"
        rows.append((f"  {name}", f"{abs(bits):.4f}", why))
    return rows


def terms(report: Report) -> list[tuple[str, str, str]]:
    """The first row and the signed rows add up to the last, to the digit."""
    unit, reached = f"bits per {report.symbol_kind}", 0.0
    rows: list[tuple[str, str, str]] = []
    for name, level, why in _levels(report):
        if not rows:
            rows.append((name, f"{level:.4f}", f"{unit}, {why}"))
        elif round(level, 4) != reached or name == _DIVERGENCE:
            rows.append((name, f"{round(level, 4) - reached:+.4f}", why))
        reached = round(level, 4)
    how = f"with {report.method}" if report.cross_entropy is None else "with the model"
    if report.method == "quick":
        how = f"at level {report.level}"
    if report.method in ("auto", "quick"):
        chosen = (counted(count, f"{coding} block") for coding, count in report.blocks.items())
        how += f", which chose {', '.join(chosen)}"
    return [*rows, ("achieved", f"{reached:.4f}", f"{unit}, {how}")]


def _levels(report: Report) -> Iterator[tuple[str, float, str]]:
    """Each step's name, the rate after it, and its reason."""
    entropy, bound, payload = report.entropy, report.bound, report.payload_bits_per_symbol or 0.0
    over = f"over {counted(report.symbols, 'symbol')}"
    if entropy is None:
        name, level = ("payload", payload) if bound is None else ("bound", bound)
        yield name, level, f"{over}, too many of them distinct for an exact entropy"
    else:
        yield "entropy", entropy, f"{over} taken singly"
    if bound is None and "delta" in report.blocks:
        yield "base", payload, "only differences from the base are coded"
    elif bound is None:
        yield "context model", payload, _why_unbounded(payload - (entropy or 0))
    else:
        name, why = _why_bound_differs(report)
        yield name, bound, f"{why} {bound:.4f}"
        if report.cross_entropy is None:
            yield "coding", payload, _why_above_bound(report, payload, bound)
        else:
            yield _DIVERGENCE, payload, f"{_why_divergent(report)}: cross-entropy {payload:.4f}"
    if report.cross_entropy is None:
        tables = "alphabet, tables" if "alphabet" in report.blocks else "tables"
        tables = "the model's id" if set(report.blocks) == {"dictionary"} else tables
        yield "overhead", report.bits_per_symbol or 0.0, f"{tables}, checks and framing"
    else:
        yield "framing", report.bits_per_symbol or 0.0, "headers and checks; there is no table"


def _why_unbounded(excess: float) -> str:
    if excess > 0:
        return "learning to predict cost more than it saved"
    return "each byte is predicted from those before it"


def _why_bound_differs(report: Report) -> tuple[str, str]:
    codings = set(report.blocks)
    if "delta" in codings:
        return "base", "as differences from the base, the numbers' entropy is"
    if codings & {"lz", "dictionary"}:
        return "matches", "repeats are copied; what is left has entropy"
    if "numeric" in codings:
        return "transforms", "once they are transformed, the numbers' entropy is"
    if "context" in codings:
        return "context", "given the byte before, conditional entropy is"
    if report.symbol_kind != "byte" and codings & {"huffman", "ans"}:
        if report.method in ("huffman", "ans"):
            return "as bytes", "an alphabet would cost more than it saves; as bytes, the entropy is"
        return "as bytes", "it was coded a byte at a time; as bytes, the entropy is"
    if codings == {"stored"} or report.cross_entropy is not None:
        return "blocks", "taken block by block, the entropy is"
    return "local tables", "each part has its own, so the bound is"


def _why_above_bound(report: Report, payload: float, bound: float) -> str:
    codings = set(report.blocks) - {"repeat"}
    if codings == {"stored"}:
        return "stored, since coding would not shrink it"
    if codings and codings <= {"lz", "dictionary", "huffman"} and report.method != "huffman":
        if "dictionary" in codings:
            return "the dictionary's codes were fitted to its samples"
        return "a codeword is a whole number of bits"
    if report.method == "huffman" and "stored" not in codings:
        if bound < 1 and payload > 1.1 * bound:
            return "Huffman's floor is 1 bit a symbol; -m ans has none"
        return "a codeword is a whole number of bits"
    if "stored" in codings:
        return "rounding, and blocks that were stored since they would not shrink"
    return "probabilities are rounded"


def _why_divergent(report: Report) -> str:
    if "stored" not in report.blocks:
        return "made for other frequencies"
    if "trained" in report.blocks:
        return "some blocks were stored, since the model would not shrink them"
    return "stored, since the model would not shrink it"
