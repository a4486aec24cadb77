"""The map inside an artist's materials, for EEVEE and Cycles."""
