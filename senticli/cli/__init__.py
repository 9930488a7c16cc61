"""One thin file per command. Only this package prints."""
