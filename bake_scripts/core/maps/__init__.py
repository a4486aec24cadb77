"""What a map's colors mean, and how estimated occlusion becomes those colors."""
