"""The small language that kernels are written in, and the build that compiles them.

Only a build imports this package. It is not part of a wheel.
"""
