"""The hot loops, written in Python and compiled by Numba.

Nothing outside this package imports these modules: `entcoder.native` has them compiled in a
process of their own and loads the object code. A kernel neither allocates nor raises, and none of
its accesses is bounds-checked unless it does so itself.
"""
