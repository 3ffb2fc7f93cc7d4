"""Codes, how they are built and judged, and their tables: no files and no framing."""
