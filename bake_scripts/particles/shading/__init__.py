"""How much light reaches each particle."""
