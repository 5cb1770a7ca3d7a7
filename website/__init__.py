"""Builds the static site: `python -m website`."""
