"""Refusing a scene that is too large, before it exhausts memory."""

import bpy

from ...core.common.errors import DiraoError

MAX_TRIANGLES = 50_000_000
"""In the whole scene; an instanced mesh counts once."""


def count_triangles(mesh: bpy.types.Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def expected_triangles(obj: bpy.types.Object) -> int:
    """Catches the modifiers that would exhaust memory before their result could be counted."""
    triangles = count_triangles(obj.data) if obj.type == "MESH" else 0
    for modifier in obj.modifiers:
        if not modifier.show_render:
            continue
        if modifier.type in ("SUBSURF", "MULTIRES"):
            triangles *= 4**modifier.render_levels
        elif modifier.type == "ARRAY" and modifier.fit_type == "FIXED_COUNT":
            triangles *= modifier.count
    return triangles


def require_few_triangles(name: str, triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise DiraoError(
            f'"{name}" brings the scene to {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}. '
            "Lower its render subdivision or its hair count, or disable it for render."
        )
