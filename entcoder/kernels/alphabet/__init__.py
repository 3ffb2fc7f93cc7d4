"""Symbols of any kind as bundle numbers and plain bits, as in docs/format/alphabet.md."""
