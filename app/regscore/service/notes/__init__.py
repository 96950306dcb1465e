"""The checks that give a result its notes."""
