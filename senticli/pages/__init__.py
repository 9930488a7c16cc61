"""One self-contained HTML page, for reports, studies and training curves."""
