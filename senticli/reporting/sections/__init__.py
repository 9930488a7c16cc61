"""The sections of the page, each a subclass of `findings.Analysis`, and what they share."""
