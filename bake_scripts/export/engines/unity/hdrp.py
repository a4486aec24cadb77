"""Materials for HDRP's own Lit shader.

It reads every texture with one UV layer and one tiling, and both normal maps in one space with one strength.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ....blender.data.arrays import read_pixels
from ....blender.materials.pbr import PbrInput, PbrMaterial
from ....core.common.progress import Progress
from ....core.common.vectors import Floats, unit
from ....core.maps.encoding import Encoding
from ...model.exported_model import ExportedModel, MapTile, MaterialVariant
from ...textures.map_conversion import TANGENT, convert, convert_tile, stays_on_tile, tile_part, tile_users
from ...textures.pixels import darker, png, stack
from ...textures.uv_transfer import is_on_tile, transfer
from .hdrp_states import HDRP_LIT, apply_states
from .lit import own_textures
from .material_file import MaterialFile, Slot, srgba
from .textures import Textures


def hdrp_materials(
    model: ExportedModel,
    encodings: Mapping[str, Encoding],
    textures: Textures,
    notes: list[str],
    progress: Progress,
) -> dict[MaterialVariant, MaterialFile]:
    slots = {}
    for map_tile, stem in model.map_tiles(progress):
        variants = [variant for variant in model.names if variant.map_tile == map_tile]
        layout = _Layout(model, map_tile, stem, encodings[variants[0].space], textures)
        for variant in variants:
            slots[variant] = layout.slots(variant)
            if not layout.fits(variant.pbr):
                notes.append(
                    f'The textures of "{model.names[variant]}" were redrawn on the map\'s UVs for HDRP.'
                )
    return {
        variant: _material(
            variant, slots[variant] if variant.map_tile else _unmapped_slots(variant, textures)
        )
        for variant in model.names
    }


class _Layout:
    """Makes textures on the UV layout of one map tile."""

    def __init__(
        self, model: ExportedModel, map_tile: MapTile, stem: str, encoding: Encoding, textures: Textures
    ) -> None:
        self._model, self._map_tile, self._encoding, self._textures = model, map_tile, encoding, textures
        self._users, self._clamp = tile_users(model, map_tile), stays_on_tile(model, map_tile)
        self._normal_role = "normal" if encoding.space == "tangent" else "data"
        pixels, record = convert_tile(model, map_tile, encoding)
        self._ao = pixels[..., 3:]
        picture = png(stack(pixels[..., :3], 1.0), record)
        self._bent = textures.add(map_tile, f"{stem}_bent", self._normal_role, lambda: picture, self._clamp)

    def fits(self, pbr: PbrMaterial) -> bool:
        return all(is_on_tile(texture, self._users, self._map_tile) for texture in pbr.textures)

    def slots(self, variant: MaterialVariant) -> dict[str, Slot]:
        pbr, tile, textures = (variant.pbr, variant.texture_tile, self._textures)

        def add(ending: str, role: str, make: Callable[[], Floats]) -> Slot:
            name = f"{self._model.names[variant]}_{ending}"
            return Slot(textures.add((variant, ending), name, role, lambda: png(make()), self._clamp))

        def moved(source: PbrInput, read: Callable[[PbrInput, int], Floats | float]) -> Floats | float:
            pixels = read(source, tile)
            if not (source.texture and textures.image(source.texture, tile)):
                return pixels
            return transfer(
                np.asarray(pixels), source.texture, self._users, self._map_tile, self._ao.shape[:2]
            )

        def mask() -> Floats:
            smoothness = 1 - moved(pbr.roughness, textures.values) * pbr.roughness.value
            own = 1 + pbr.occlusion.value * (moved(pbr.occlusion, textures.values) - 1)
            return stack(
                moved(pbr.metallic, textures.values) * pbr.metallic.value,
                darker(self._ao, own),
                1.0,
                smoothness,
            )

        def has(*sources: PbrInput) -> bool:
            return any(textures.image(source.texture, tile) for source in sources)

        space = "OS" if self._encoding.space == "object" else ""
        slots = {f"_BentNormalMap{space}": Slot(self._bent), "_MaskMap": add("mask", "data", mask)}
        normal_fits = self.fits(pbr) and not space and pbr.normal.value == 1
        if self.fits(pbr):
            own = own_textures(
                pbr if normal_fits else replace(pbr, normal=PbrInput(np.ones(3))), tile, textures
            )
            slots |= {_HDRP_NAMES[name]: slot for name, slot in own.items()}
        else:
            if has(pbr.color, pbr.alpha):
                layers = (pbr.color, textures.colors), (pbr.alpha, textures.values)
                slots["_BaseColorMap"] = add(
                    "color", "color", lambda: stack(*(moved(*each) for each in layers))
                )
            if has(pbr.emission):
                slots["_EmissiveColorMap"] = add(
                    "emission", "color", lambda: stack(moved(pbr.emission, textures.colors), 1.0)
                )
        if has(pbr.normal) and not normal_fits:
            slots[f"_NormalMap{space}"] = add(
                "normal", self._normal_role, lambda: self._normals(pbr.normal, tile)
            )
        return slots

    def _normals(self, normal: PbrInput, tile: int) -> Floats:
        """A normal map with its strength applied, in the space and on the layout of the bent normal."""
        texture, users, map_tile = normal.texture, self._users, self._map_tile
        assert texture
        directions = TANGENT.decode(read_pixels(self._textures.image(texture, tile))[..., :3])
        directions[..., :2] *= normal.value
        directions[..., 2] += (1 - directions[..., 2]) * (1 - min(normal.value, 1))
        pixels = transfer(
            stack(TANGENT.encode(unit(directions)), 1.0), texture, users, map_tile, self._ao.shape[:2]
        )
        parts = [tile_part(item, map_tile, item.rest, item.layer_of(texture)) for item in users]
        return convert(pixels, TANGENT, self._encoding, users, parts, map_tile)


_HDRP_NAMES = {"_MainTex": "_BaseColorMap", "_BumpMap": "_NormalMap", "_EmissionMap": "_EmissiveColorMap"}
_KEYWORDS = {
    "_BentNormalMap": ["_BENTNORMALMAP", "_SPECULAR_OCCLUSION_FROM_BENT_NORMAL_MAP"],
    "_NormalMap": ["_NORMALMAP"],
    "_MaskMap": ["_MASKMAP"],
    "_EmissiveColorMap": ["_EMISSIVE_COLOR_MAP"],
}


def _unmapped_slots(variant: MaterialVariant, textures: Textures) -> dict[str, Slot]:
    own = own_textures(variant.pbr, variant.texture_tile, textures)
    return {_HDRP_NAMES[name]: slot for name, slot in own.items()}


def _material(variant: MaterialVariant, slots: dict[str, Slot]) -> MaterialFile:
    pbr = variant.pbr
    # All that was made for the map tile's layout must stay in step with it.
    terms = ("hdrp", variant.space, *(slot.guid[:8] for _, slot in sorted(slots.items())))
    material = MaterialFile(HDRP_LIT, terms, slots, emits=bool(pbr.emission.factor.any()))
    material.keywords = [keyword for name in slots for keyword in _KEYWORDS.get(name.removesuffix("OS"), [])]
    material.keywords += ["_NORMALMAP_TANGENT_SPACE"] * (variant.space == "tangent")
    material.colors = {
        "_BaseColor": srgba(pbr.color.factor, pbr.alpha.value),
        "_EmissiveColor": [*pbr.emission.factor, 1],  # an HDR colour, so linear
    }
    material.floats = {
        "_NormalMapSpace": variant.space == "object",
        "_NormalScale": 1,
        "_SpecularOcclusionMode": 2 if variant.map_tile else 1,
        "_Metallic": pbr.metallic.value,
        "_Smoothness": 1 - pbr.roughness.value,
        "_EmissiveExposureWeight": 0,  # as bright as in Blender, whatever the exposure
        **{
            f"_{name}Remap{end}": end == "Max"
            for name in ("Metallic", "Smoothness", "AO")
            for end in ("Min", "Max")
        },
    }
    apply_states(material, pbr)
    return material
