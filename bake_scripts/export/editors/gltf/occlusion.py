"""Putting the baked AO in a glTF material's occlusion slot."""

from ....blender.models.elements import OURS, REPLACED
from ...model.exported_model import ExportedModel, MapTile
from ...textures.map_conversion import stays_on_tile
from ...textures.occlusion import OwnOcclusion, displaced, occlusion_png
from .document import GltfFile
from .references import Json

REPEAT, CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR = 10497, 33071, 9729, 9987


class Occlusions:
    def __init__(self, file: GltfFile, model: ExportedModel, notes: list[str]) -> None:
        self._file, self._model, self._notes = file, model, notes
        self._textures: dict[tuple[MapTile, OwnOcclusion | None], int] = {}

    def add(self, material: Json, tile: MapTile, channel: int) -> None:
        """The artist's own texture stays in the file, and the slot's extras say how it was used."""
        own = material.get("occlusionTexture")
        if own and isinstance(own.get("extras"), dict) and OURS in own["extras"]:
            own = own["extras"][OURS].get(REPLACED)
        shares_uvs = own and own.get("texCoord", 0) == channel and not own.get("extensions")
        if own and not shares_uvs:
            self._notes.append(displaced(material.get("name", "")))
        key = tile, self._read(own) if own and shares_uvs else None
        if key not in self._textures:
            self._textures[key] = self._add_texture(*key)
        extras = {OURS: {REPLACED: own} if own else {}}
        material["occlusionTexture"] = {"index": self._textures[key], "texCoord": channel, "extras": extras}

    def _read(self, slot: Json) -> OwnOcclusion | None:
        texture = self._file.json["textures"][slot["index"]]
        sources = [
            each["source"] for each in (texture, *texture.get("extensions", {}).values()) if "source" in each
        ]
        content = self._file.image_content(self._file.json["images"][sources[0]]) if sources else b""
        return OwnOcclusion(content, strength=slot.get("strength", 1.0)) if content else None

    def _add_texture(self, tile: MapTile, own: OwnOcclusion | None) -> int:
        file, wrap = self._file, CLAMP_TO_EDGE if stays_on_tile(self._model, tile) else REPEAT
        view = file.add_view(occlusion_png(tile, own))
        image = file.add("images", {"name": f"{tile.name}_ao", "bufferView": view, "mimeType": "image/png"})
        sampler = {"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": wrap, "wrapT": wrap}
        samplers = file.items("samplers")
        number = samplers.index(sampler) if sampler in samplers else file.add("samplers", sampler)
        return file.add("textures", {"source": image, "sampler": number})
