"""Interleaved rANS over bytes, with tables chosen by position (`ans`) or by context (`context`).

Byte i belongs to lane i % lanes. Each lane has a 32-bit state, and all of them trade 16-bit words
with one stack. The encoder goes backwards and pushes; the decoder goes forwards and pops.
"""
