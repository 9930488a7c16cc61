"""From labeled files to the batches of posts that count. Start at `counting`."""
