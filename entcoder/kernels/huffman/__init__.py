"""Huffman coding of bytes, with the code's bits grouped by tree node rather than by symbol.

Each node of the code tree keeps one bit for every byte that passes through it. Encoding splits
a list of bytes in two at each node; decoding merges two lists back into one. Both take 64 bytes
a step, with no per-symbol table walk. The idea is PivCo-Huffman's; docs/format.md has the layout.
"""
