"""Restores the blocks of numbers that release 0.1.0 wrote. `numeric` shares its planes."""
