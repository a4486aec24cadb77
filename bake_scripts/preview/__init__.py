"""Drawing the lighting on the GPU, for the viewport and for pictures made with no window."""
