"""The small language that kernels are written in: spans, vectors and the decorators."""
