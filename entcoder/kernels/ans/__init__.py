"""rANS for callers' own models, where each symbol may have a distribution of its own.

A model turns a symbol into an interval of the 2**24 slots, and a slot back into a symbol. The
coder sees only the intervals. It has just two states, of 63 bits, so that a stream has little
overhead and can be decoded a symbol at a time.
"""
