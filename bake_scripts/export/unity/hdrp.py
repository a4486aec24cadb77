"""Materials for HDRP's own Lit shader.

It reads every texture with one UV layer and one tiling, and both normal maps in one space with one strength.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ...maps.encoding import Encoding
from ...maps.vectors import Floats, unit
from ...progress import Progress
from ...scene.arrays import read_pixels
from ...scene.looks import Input, Look
from ..conversion import TANGENT, convert, convert_sheet, sheet_part, sheet_users, stays_on_sheet
from ..model import Finish, Model, Sheet
from ..pictures import png, stack
from ..transfer import is_on_sheet, transfer
from .hdrp_states import HDRP_LIT, apply_states
from .lit import own_textures
from .material_file import MaterialFile, Slot, srgba
from .textures import Textures


def hdrp_materials(
    model: Model, encodings: Mapping[str, Encoding], textures: Textures, notes: list[str], progress: Progress
) -> dict[Finish, MaterialFile]:
    slots = {}
    for sheet, stem in model.sheets(progress):
        finishes = [finish for finish in model.names if finish.sheet == sheet]
        layout = _Layout(model, sheet, stem, encodings[finishes[0].space], textures)
        for finish in finishes:
            slots[finish] = layout.slots(finish)
            if not layout.fits(model.looks[finish.material]):
                notes.append(
                    f'The textures of "{model.names[finish]}" were redrawn on the map\'s UVs for HDRP.'
                )
    return {
        finish: _material(finish, model.looks[finish.material], slots.get(finish, {}))
        for finish in model.names
    }


class _Layout:
    """Makes textures on the UV layout of one sheet."""

    def __init__(self, model: Model, sheet: Sheet, stem: str, encoding: Encoding, textures: Textures) -> None:
        self._model, self._sheet, self._encoding, self._textures = model, sheet, encoding, textures
        self._users, self._clamp = sheet_users(model, sheet), stays_on_sheet(model, sheet)
        self._normal_role = "normal" if encoding.space == "tangent" else "data"
        pixels, record = convert_sheet(model, sheet, encoding)
        self._ao = pixels[..., 3:]
        picture = png(stack(pixels[..., :3], 1.0), record)
        self._bent = textures.add(sheet, f"{stem}_bent", self._normal_role, lambda: picture, self._clamp)

    def fits(self, look: Look) -> bool:
        return all(is_on_sheet(texture, self._users, self._sheet) for texture in look.textures)

    def slots(self, finish: Finish) -> dict[str, Slot]:
        look, tile, textures = self._model.looks[finish.material], finish.texture_tile, self._textures

        def add(ending: str, role: str, make: Callable[[], Floats]) -> Slot:
            name = f"{self._model.names[finish]}_{ending}"
            return Slot(textures.add((finish, ending), name, role, lambda: png(make()), self._clamp))

        def moved(source: Input, read: Callable[[Input, int], Floats | float]) -> Floats | float:
            pixels = read(source, tile)
            if not (source.texture and textures.image(source.texture, tile)):
                return pixels
            return transfer(np.asarray(pixels), source.texture, self._users, self._sheet, self._ao.shape[:2])

        def mask() -> Floats:
            smoothness = 1 - moved(look.roughness, textures.values) * look.roughness.value
            return stack(
                moved(look.metallic, textures.values) * look.metallic.value, self._ao, 1.0, smoothness
            )

        def has(*sources: Input) -> bool:
            return any(textures.image(source.texture, tile) for source in sources)

        space = "OS" if self._encoding.space == "object" else ""
        slots = {f"_BentNormalMap{space}": Slot(self._bent), "_MaskMap": add("mask", "data", mask)}
        normal_fits = self.fits(look) and not space and look.normal.value == 1
        if self.fits(look):
            own = own_textures(
                look if normal_fits else replace(look, normal=Input(np.ones(3))), tile, textures
            )
            slots |= {_HDRP_NAMES[name]: slot for name, slot in own.items()}
        else:
            if has(look.color, look.alpha):
                layers = (look.color, textures.colors), (look.alpha, textures.values)
                slots["_BaseColorMap"] = add(
                    "color", "color", lambda: stack(*(moved(*each) for each in layers))
                )
            if has(look.emission):
                slots["_EmissiveColorMap"] = add(
                    "emission", "color", lambda: stack(moved(look.emission, textures.colors), 1.0)
                )
        if has(look.normal) and not normal_fits:
            slots[f"_NormalMap{space}"] = add(
                "normal", self._normal_role, lambda: self._normals(look.normal, tile)
            )
        return slots

    def _normals(self, normal: Input, tile: int) -> Floats:
        """A normal map with its strength applied, in the space and on the layout of the bent normal."""
        texture, users, sheet = normal.texture, self._users, self._sheet
        assert texture
        directions = TANGENT.decode(read_pixels(self._textures.image(texture, tile))[..., :3])
        directions[..., :2] *= normal.value
        directions[..., 2] += (1 - directions[..., 2]) * (1 - min(normal.value, 1))
        pixels = transfer(
            stack(TANGENT.encode(unit(directions)), 1.0), texture, users, sheet, self._ao.shape[:2]
        )
        parts = [sheet_part(piece, sheet, piece.rest, piece.layer_of(texture)) for piece in users]
        return convert(pixels, TANGENT, self._encoding, users, parts, sheet)


_HDRP_NAMES = {"_MainTex": "_BaseColorMap", "_BumpMap": "_NormalMap", "_EmissionMap": "_EmissiveColorMap"}
_KEYWORDS = {
    "_BentNormalMap": ["_BENTNORMALMAP", "_SPECULAR_OCCLUSION_FROM_BENT_NORMAL_MAP"],
    "_NormalMap": ["_NORMALMAP"],
    "_MaskMap": ["_MASKMAP"],
    "_EmissiveColorMap": ["_EMISSIVE_COLOR_MAP"],
}


def _material(finish: Finish, look: Look, slots: dict[str, Slot]) -> MaterialFile:
    # All that was made for the sheet's layout must stay in step with it.
    terms = ("hdrp", finish.space, *(slot.guid[:8] for _, slot in sorted(slots.items())))
    material = MaterialFile(HDRP_LIT, terms, slots, emits=bool(look.emission.factor.any()))
    material.keywords = [keyword for name in slots for keyword in _KEYWORDS.get(name.removesuffix("OS"), [])]
    material.keywords += ["_NORMALMAP_TANGENT_SPACE"] * (finish.space == "tangent")
    material.colors = {
        "_BaseColor": srgba(look.color.factor, look.alpha.value),
        "_EmissiveColor": [*look.emission.factor, 1],  # an HDR colour, so linear
    }
    material.floats = {
        "_NormalMapSpace": finish.space == "object",
        "_NormalScale": 1,
        "_SpecularOcclusionMode": 2 if slots else 1,
        "_Metallic": look.metallic.value,
        "_Smoothness": 1 - look.roughness.value,
        "_EmissiveExposureWeight": 0,  # as bright as in Blender, whatever the exposure
        **{
            f"_{name}Remap{end}": end == "Max"
            for name in ("Metallic", "Smoothness", "AO")
            for end in ("Min", "Max")
        },
    }
    apply_states(material, look)
    return material
