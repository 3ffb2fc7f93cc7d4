"""Context mixing, as docs/format/mix.md describes it.

`history` turns the bytes so far into 16 contexts, `nodes` remembers the bits that followed each,
and `mixer` weighs those memories into one probability. Each context is a lane of a vector.
"""
