"""Tables in text: their fields, their header, and groups, samples and records."""
