"""What entcoder raises. Wrong arguments raise plain `ValueError` or `TypeError` instead."""


class EntcoderError(Exception):
    """The base of every error about compressed data."""


class FormatError(EntcoderError):
    """The data is not ours, or needs a newer release."""


class DamagedError(EntcoderError):
    """The data is ours, but fails a check."""


class TruncatedError(EntcoderError, EOFError):
    """The data stops before its end."""


class SizeLimitError(EntcoderError):
    """The content is larger than the caller allowed."""


class ModelError(EntcoderError):
    """The data was coded with a model that is missing or different."""
