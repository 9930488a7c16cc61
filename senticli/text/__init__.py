"""Cleaning and vocabularies."""
