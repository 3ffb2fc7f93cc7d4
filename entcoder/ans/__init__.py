"""Checked rANS streams for people who bring their own model. docs/ans.md is the guide."""

from entcoder.ans.models import Categorical, EntropyModel, Gaussian, Indexed, Laplace
from entcoder.ans.streams import Decoder, Encoder, decode, encode

__all__ = [
    "Categorical",
    "Decoder",
    "Encoder",
    "EntropyModel",
    "Gaussian",
    "Indexed",
    "Laplace",
    "decode",
    "encode",
]
