"""Codes numbers through a chain of transforms. docs/format/numeric.md has the layout.

A *column* is one field of consecutive records, widened to 64-bit integers whose arithmetic wraps.
Each transform rewrites a column in place, and may set *side columns* aside, which get chains of
their own. The transforms' modules only move numbers. `survey`, `ranking` and `fitting` judge them
by what `costs` measures. `encode` and `chain` write the steps that pay, and `decode` undoes them.
"""
