"""Plugins that each break one rule."""
