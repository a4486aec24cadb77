"""Cycles as a ray tracer: skies, stage materials and the probe bake."""
