"""A compression report as a sum that leads from the entropy to the bits achieved."""

from entcoder.display.text import columns, counted
from entcoder.results import Report


def headline(report: Report, source: str, target: str) -> str:
    """Names must already be printable."""
    line = f"{source} -> {target}: {report.input_bytes:,} -> {counted(report.output_bytes, 'byte')}"
    if report.input_bytes:
        line += f" ({report.output_bytes / report.input_bytes:.1%})"
    return line


def one_line(report: Report, source: str, target: str) -> str:
    line = headline(report, source, target)
    if report.bits_per_symbol is not None:
        line += f", {report.bits_per_symbol:.3f} bits per {report.symbol_kind}"
    return line if report.entropy is None else f"{line}, entropy {report.entropy:.3f}"


def in_full(report: Report, source: str, target: str) -> str:
    rows = columns(_terms(report), "<><") if report.symbols else []
    return "\n  ".join([headline(report, source, target), *rows])


def _terms(report: Report) -> list[tuple[str, str, str]]:
    entropy, payload = report.entropy or 0.0, report.payload_bits_per_symbol or 0.0
    unit = f"bits per {report.symbol_kind}"
    rows = [("entropy", f"{entropy:.4f}", f"{unit}, over {counted(report.symbols, 'symbol')}")]

    def add(name: str, bits: float, why: str) -> None:
        if abs(bits) >= 0.00005:
            rows.append((name, f"{bits:+.4f}", why))

    if report.bound is not None:
        add("local tables", report.bound - entropy, "each part of the input has its own")
        add("coding", payload - report.bound, _why_above_bound(report))
    add("overhead", report.overhead_bits_per_symbol or 0.0, "tables, checks and framing")
    return [*rows, ("achieved", f"{report.bits_per_symbol:.4f}", f"{unit}, with {report.method}")]


def _why_above_bound(report: Report) -> str:
    if set(report.blocks) == {"stored"}:
        return "stored, since coding would not shrink it"
    return "a codeword is a whole number of bits"
