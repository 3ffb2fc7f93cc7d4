"""Block sorting, as docs/format/sort.md describes it.

A *copy* is three numbers: how many literals come before it, its length, and its distance.
"""
