"""What a check ran, and what it showed."""
