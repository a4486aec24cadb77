"""Running work in another Blender, so that this one stays responsive and unchanged."""
