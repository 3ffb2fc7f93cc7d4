"""Any prefix code, as one plain stream with the highest bit of each byte first.

Codewords are handled in pieces of at most 56 bits: what one unaligned 64-bit word surely holds.
`entcoder.codes.codebook` builds the tables.
"""
