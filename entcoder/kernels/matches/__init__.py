"""Finds matches: stretches that repeat earlier bytes. `lz` and `sort` both use them.

A *sequence* is a run of literals and then a match, which has a length and a distance.
"""
