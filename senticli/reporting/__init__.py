"""From labels to findings: reports, sheets for coders, and explanations."""
