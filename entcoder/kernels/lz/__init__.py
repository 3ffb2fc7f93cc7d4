"""LZ77 whose fields are streams of bytes, as docs/format/lz.md describes it.

`fields` turns sequences into those bytes, and `expand` turns the bytes back into content. What
codes the bytes is apart from both: Huffman codes of their own in `segments`, or the fixed codes of
a dictionary in `records`.
"""
