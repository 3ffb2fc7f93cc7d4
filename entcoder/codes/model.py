"""A code that is fitted once and used for many inputs."""

from entcoder.symbols import Kind


class Model:
    kind: Kind
