"""Codes and their tables: no files and no framing."""
