"""The sessions of noxfile.py, by tier, and what they install."""
