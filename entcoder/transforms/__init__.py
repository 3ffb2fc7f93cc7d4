"""Reversible steps that code nothing, but leave data that is cheaper to code."""
