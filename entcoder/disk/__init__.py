"""Writes files so that they appear whole or not at all, with the right permissions."""
