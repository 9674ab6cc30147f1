"""Maximum flows."""
