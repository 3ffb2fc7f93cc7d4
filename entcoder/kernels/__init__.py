"""The hot loops, written in Python and compiled when the package is built.

The rest of the package calls them through `entcoder.native`, and never imports these modules. A
kernel neither allocates nor raises, and none of its accesses is bounds-checked unless it does so
itself.
"""
