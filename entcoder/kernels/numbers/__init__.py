"""Reversible transforms that turn little-endian numbers into bytes that an order-0 coder suits."""
