"""Entropy coding that accounts for every bit."""

import importlib
from typing import TYPE_CHECKING

from entcoder.errors import (
    DamagedError,
    EntcoderError,
    FormatError,
    ModelError,
    SizeLimitError,
    TruncatedError,
)
from entcoder.forks import importing

if TYPE_CHECKING:
    from entcoder import ans, measures
    from entcoder.analysis import analyze
    from entcoder.codes.code import Code
    from entcoder.codes.ensemble import Ensemble
    from entcoder.codes.huffman_code import HuffmanCode
    from entcoder.codes.intervals import ArithmeticCode
    from entcoder.codes.theorem import compare_codes
    from entcoder.models import Model
    from entcoder.results import Analysis, Report
    from entcoder.streams.arrays import compress_array, decompress_array
    from entcoder.streams.files import EntcFile, open
    from entcoder.streams.incremental import Compressor, Decompressor
    from entcoder.streams.oneshot import compress, compress_with_report, decompress, decompress_into

__version__ = "0.2.0"

# Each name is imported on first use, so that the command line starts quickly.
_HOMES = {
    "Analysis": "results",
    "ArithmeticCode": "codes.intervals",
    "Code": "codes.code",
    "Compressor": "streams.incremental",
    "Decompressor": "streams.incremental",
    "Ensemble": "codes.ensemble",
    "EntcFile": "streams.files",
    "HuffmanCode": "codes.huffman_code",
    "Model": "models",
    "ans": "ans",
    "compare_codes": "codes.theorem",
    "compress_array": "streams.arrays",
    "decompress_array": "streams.arrays",
    "measures": "measures",
    "open": "streams.files",
    "Report": "results",
    "analyze": "analysis",
    "compress": "streams.oneshot",
    "compress_with_report": "streams.oneshot",
    "decompress": "streams.oneshot",
    "decompress_into": "streams.oneshot",
}
__all__ = [
    "Analysis",
    "ArithmeticCode",
    "Code",
    "Compressor",
    "DamagedError",
    "Decompressor",
    "Ensemble",
    "EntcFile",
    "EntcoderError",
    "FormatError",
    "HuffmanCode",
    "Model",
    "ModelError",
    "Report",
    "SizeLimitError",
    "TruncatedError",
    "analyze",
    "ans",
    "compare_codes",
    "compress",
    "compress_array",
    "compress_with_report",
    "decompress",
    "decompress_array",
    "decompress_into",
    "measures",
    "open",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with importing():
            home = importlib.import_module(f"{__name__}.{_HOMES[name]}")
        globals()[name] = home if _HOMES[name] == name else getattr(home, name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})
