"""What Unity makes of an exported folder, worked out from its documented rules and without Blender."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from directional_ao.bake_scripts.core.common.vectors import expand, unit
from PIL import Image

from .fbx_reader import read_fbx

MIRROR = np.diag([-1.0, 1, 1])  # the FBX importer's, with bakeAxisConversion off


def make_project(folder, packages=()):
    for name in ("Assets", "Packages", "ProjectSettings"):
        (folder / name).mkdir(parents=True)
    (folder / "Packages/manifest.json").write_text(
        json.dumps({"dependencies": dict.fromkeys(packages, "14")})
    )
    return folder


def read_yaml(path):
    """The first document of an asset or a .meta file."""
    return next(yaml.safe_load_all(re.sub(r"(?m)^(%.*\n)|(?<=^---) !u!.*", "", path.read_text("ascii"))))


def read_meta(path):
    return read_yaml(Path(f"{path}.meta"))


def assets_by_guid(folder):
    return {str(read_yaml(meta)["guid"]): meta.with_suffix("") for meta in folder.rglob("*.meta")}


class Material:
    def __init__(self, path, assets):
        self.path, self.fields = path, read_yaml(path)["Material"]
        saved = {
            kind: {k: v for item in items for k, v in item.items()}
            for kind, items in self.fields["m_SavedProperties"].items()
            if kind != "serializedVersion"
        }
        self.floats, self.colors, self.slots = saved["m_Floats"], saved["m_Colors"], saved["m_TexEnvs"]
        self.textures = {name: assets[slot["m_Texture"]["guid"]] for name, slot in self.slots.items()}

    def sample(self, name, uvs, shear=0):
        """Bilinear, with the wrap mode of the texture's .meta file."""
        path, slot = self.textures[name], self.slots[name]
        uvs = uvs * [*slot["m_Scale"].values()] + [*slot["m_Offset"].values()] + shear
        return sample(path, uvs, read_meta(path)["TextureImporter"]["textureSettings"]["wrapU"])


def sample(file, uvs, clamp=True):
    pixels = np.asarray(Image.open(file).convert("RGBA"))[::-1] / 255
    size = np.array(pixels.shape[1::-1])
    low, share = np.divmod(uvs * size - 0.5, 1)
    total = 0
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        texel = (low + step).astype(int)
        x, y = (texel.clip(0, size - 1) if clamp else texel % size).T
        total += pixels[y, x] * np.where(step, share, 1 - share).prod(axis=1, keepdims=True)
    return total


@dataclass
class Renderer:
    """Arrays are (triangles, 3, k), in the mesh's own space."""

    name: str
    matrix: np.ndarray
    offset: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    tangents: np.ndarray
    bitangents: np.ndarray
    uvs: list
    colors: np.ndarray
    material_names: np.ndarray

    @property
    def world_positions(self):
        return self.positions @ self.matrix.T + self.offset

    @property
    def world_normals(self):
        return unit(self.normals @ np.linalg.inv(self.matrix))

    def from_tangent_space(self, directions, place):
        """As the shader's vertex and fragment stages do. `place` picks or interpolates corner values."""
        sign = np.sign((np.cross(self.normals, self.tangents) * self.bitangents).sum(-1, keepdims=True))
        normal, tangent = place(self.world_normals), place(unit(self.tangents @ self.matrix.T))
        bitangent = place(sign) * np.sign(np.linalg.det(self.matrix)) * np.cross(normal, tangent)
        return unit(
            directions[..., :1] * tangent + directions[..., 1:2] * bitangent + directions[..., 2:] * normal
        )

    def to_world(self, rgb, object_space, place):
        if object_space:
            return unit((rgb * 2 - 1) @ np.linalg.inv(self.matrix))
        return self.from_tangent_space(rgb * 2 - 1, place)

    def shade(self, materials):
        """The world-space bent normal and the AO at the centre of each triangle."""
        result = np.full((len(self.positions), 4), np.nan)
        for name in set(self.material_names):
            chosen = self.material_names == name
            result[chosen] = np.c_[self._shade(materials[name])][chosen]
        return result[:, :3], result[:, 3]

    def _shade(self, material):
        if "_NormalMapSpace" in material.floats:  # HDRP's Lit
            object_space, uvs = material.floats["_NormalMapSpace"], centres(self.uvs[0])
            rgb = material.sample("_BentNormalMap" + "OS" * object_space, uvs)[:, :3]
            return self.to_world(rgb, object_space, centres), material.sample("_MaskMap", uvs)[:, 1]
        object_space, source = material.floats["_MapSpace"], material.floats["_MapSource"]
        if source == 2:
            bent = self.to_world(self.colors[..., :3], object_space, lambda corners: corners)
            return unit(centres(bent)), centres(self.colors)[:, 3]
        rgba = material.sample("_DirectionalAO", centres(self.uvs[source if source < 2 else source - 2]))
        own = self.read(material, "_OcclusionMap")[:, 1] if "_OcclusionMap" in material.textures else 1
        return self.to_world(rgba[:, :3], object_space, centres), np.minimum(rgba[:, 3], own)

    def read(self, material, name):
        """One of the model's own textures at the centre of each triangle, as our shader reads it."""
        channel, *shear, _ = material.colors.get(f"{name}_UV", dict.fromkeys("rgba", 0)).values()
        uvs = centres(self.uvs[channel])
        return material.sample(name, uvs, uvs[:, ::-1] * shear)


def centres(corners):
    return corners.mean(axis=1)


def read_renderers(path):
    return {name: _renderer(name, mesh) for name, mesh in read_fbx(path)["meshes"].items() if mesh["visible"]}


def _renderer(name, mesh):
    sides = np.array(mesh["sides"])
    faces, steps = expand(sides - 2)
    fans = (np.cumsum(sides) - sides)[faces, None] + np.c_[0 * steps, steps + 1, steps + 2]

    def corners(values):
        return np.reshape(values, (sides.sum(), -1))[fans]

    columns = np.array(mesh["columns"])
    return Renderer(
        name,
        MIRROR @ columns[:3].T @ MIRROR,
        MIRROR @ columns[3],
        *(corners(values) @ MIRROR for values in mesh["vectors"]),
        uvs=[corners(values) for values in mesh["uvs"]],
        colors=corners(mesh["colors"]),
        material_names=np.array(mesh["materials"])[faces],
    )


def import_model(path, root):
    """The renderers by name, and the materials that the model's .meta file maps their slots to."""
    assets, importer = assets_by_guid(root), read_meta(path)["ModelImporter"]
    assert importer["meshes"]["bakeAxisConversion"] == 0
    assert importer["tangentSpace"]["normalImportMode"] == importer["tangentSpace"]["tangentImportMode"] == 0
    remaps = importer["externalObjects"]
    materials = {each["first"]["name"]: Material(assets[each["second"]["guid"]], assets) for each in remaps}
    return read_renderers(path), materials
