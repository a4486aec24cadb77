"""The kinds of model file. This module needs no bpy, so a batch can find files without starting Blender."""

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
MODEL_SUFFIXES = (".blend", ".gltf", ".glb", ".fbx", ".obj", *USD_SUFFIXES)
