import numpy as np


def test_a_steep_face_behind_a_wall_stays_hidden(window):
    window.run("""
        bpy.ops.mesh.primitive_plane_add(size=20)
        bpy.ops.mesh.primitive_plane_add(location=(0, 0, -1.2), rotation=(0, 1.56, 0.3))
        bpy.ops.view3d.view_axis(type="TOP")
        bpy.context.region_data.view_distance = 4
        bpy.context.space_data.overlay.show_overlays = bpy.context.space_data.show_gizmo = False
        bpy.context.scene.directional_ao_preview.mode = "bent-normal"
        bpy.context.scene.directional_ao_preview.enabled = True
    """)
    wall = window.screenshot("hidden-face")[100:-100, 100:-100]
    assert np.abs(wall - (128, 128, 255)).max() <= 2
