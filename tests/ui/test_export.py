def test_the_button_bakes_and_exports_while_blender_stays_live(window):
    folder = window.folder / "exported"
    window.run(f"""
        bpy.ops.mesh.primitive_monkey_add()
        bpy.context.scene.directional_ao.size = (32, 32)
        bpy.context.scene.directional_ao_export.folder = {str(folder)!r}
        bpy.ops.directional_ao.export("INVOKE_DEFAULT")
    """)
    assert window.value("addon.common.jobs.running is not None")
    window.wait_for("addon.common.jobs.running is None")
    window.screenshot("exported", region="UI")
    assert window.value("addon.common.notices.current[0].kind") == "done"
    assert (folder / "Suzanne/Suzanne.fbx").is_file()
    assert window.value("'directional_ao' in bpy.context.object")
