"""Small samples of our own, and seeded sources whose entropy is known."""
