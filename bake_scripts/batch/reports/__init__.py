"""What a batch tells programs and people."""
