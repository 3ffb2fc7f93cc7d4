"""Codes numbers through a chain of transforms. docs/format/numeric.md has the layout.

A *column* is one field of consecutive records, widened to 64-bit integers whose arithmetic wraps.
Each transform rewrites a column in place, and may set *side columns* aside, which get chains of
their own. The transforms' modules only move numbers. `survey` and `encode` choose among them by
what `costs` measures, and `encode` and `decode` turn them into bytes and back.
"""
