"""Decides how each part of the input is coded: methods, sampling, and the choice of a coding."""
