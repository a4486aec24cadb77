"""Where probes and their normals come from: texels, vertices, a high-poly mesh, normal maps."""
