"""docs/images/panel.png: the flight helmet in a real Blender window, just after a click on Bake."""

import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))

from support.window import SCREENSHOTS, open_window  # noqa: E402

MODEL = ROOT.parent / "shared/assets/models/flight_helmet/FlightHelmet.gltf"
SCENE = f"""
    import math, mathutils
    bpy.ops.import_scene.gltf(filepath={str(MODEL)!r})
    bpy.data.objects.remove(bpy.data.objects["Lenses_low"])  # the preview cannot show glass
    bpy.context.view_layer.objects.active = bpy.data.objects["LeatherParts_low"]
    bpy.context.scene.directional_ao.size_menu = "1024"
    bpy.context.scene.directional_ao_preview.materials = False
    bpy.context.preferences.system.viewport_aa = "8"
    bpy.context.space_data.overlay.show_overlays = False
    bpy.context.space_data.show_region_toolbar = bpy.context.space_data.show_gizmo = False
    camera = bpy.context.region_data
    camera.view_rotation = mathutils.Euler((math.radians(82), 0, math.radians(25))).to_quaternion()
    camera.view_location, camera.view_distance = (0, 0, 0.49), 0.56
"""


def main() -> None:
    if not MODEL.exists():
        print(f"Skipped: {MODEL} is missing.")
        return
    with open_window() as window:
        window.new_file()
        window.run(SCENE)
        window.click("directional_ao.bake(", across=0.4)
        window.point_at_viewport()
        window.wait_for("not addon.common.jobs.running", seconds=900)
        window.screenshot("panel")
        left, top, _, bottom = window.value("box('WINDOW')")
        right = window.value("box('UI')")[2]
    picture = Image.open(SCREENSHOTS / "panel.png").crop((left + 2, top, right, bottom - 4))
    picture.save(ROOT / "docs" / "images" / "panel.png", optimize=True)


if __name__ == "__main__":
    main()
