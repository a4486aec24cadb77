"""The kinds of model file. This module needs no bpy, so a batch can find files without starting Blender."""

GLTF_SUFFIXES = (".gltf", ".glb")
USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
MODEL_SUFFIXES = (".blend", *GLTF_SUFFIXES, ".fbx", ".obj", *USD_SUFFIXES)
