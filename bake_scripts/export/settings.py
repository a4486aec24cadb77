"""The options of an export."""

from ..core.common.errors import SettingsError
from ..core.common.options import Settings, option


class ExportSettings(Settings):
    to: str = option(
        "unity",
        "Engine",
        "What to export for",
        choices={
            "unity": ("Unity", "FBX, maps, materials, shaders and import settings"),
            "godot": ("Godot", "A GLB with AO, and bent normal maps"),
            "unreal": ("Unreal", "FBX, bent normal maps with green down, and AO maps"),
            "gltf": ("glTF", "A GLB whose materials have the AO as their occlusion texture"),
        },
    )
    pipeline: str = option(
        "auto",
        "Pipeline",
        "Unity's render pipeline",
        choices={
            "auto": ("Automatic", "HDRP if the project has it, and otherwise URP and Built-in"),
            "urp": ("URP", "The Directional AO shader, which also runs in Built-in"),
            "built-in": ("Built-in", "The Directional AO shader, which also runs in URP"),
            "hdrp": ("HDRP", "HDRP's own Lit shader"),
        },
    )
    space: str = option(
        "tangent",
        "Space",
        "The space of the bent normal",
        choices={
            "tangent": ("Tangent", "Stays right when the model is skinned, batched or ticked Static"),
            "object": ("Object", "The classic map, for Unity. Ticking Static turns it the wrong way"),
        },
    )
    name: str = option("", "Name", "Names the model and its folder. If empty, the file or the object does")
    animations: bool = option(True, "Animations", "Export the model's clips with it")
    overwrite: bool = option(
        False, "Overwrite", "Replace files that were edited since the last export, or that it did not write"
    )
    outdated_maps: bool = option(
        False, "Outdated Maps", "Export a map even if its mesh has changed since the bake"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.to != "unity" and self.space != "tangent":
            raise SettingsError(f"Only Unity takes an object-space map. For {self.to}, use tangent space.")
