"""What a report works out, apart from how its page shows it."""
