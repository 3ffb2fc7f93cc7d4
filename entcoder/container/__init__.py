"""The .entc format as bytes in and bytes out, with no I/O. docs/format.md specifies it."""
