"""Cycles as a ray tracer."""
