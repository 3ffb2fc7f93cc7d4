"""Block sorting, as docs/format/sort.md describes it.

A *match* is three numbers: how many literals come before it, its length, and its distance.
"""
