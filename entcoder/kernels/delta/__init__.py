"""Numbers against those of a base: their differences, and estimates of what those save."""
