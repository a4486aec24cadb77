"""Which UV channel holds which layer. The artist's keep their numbers."""

from ...bake.plan.own_uv_layers import MAX_UV_LAYERS
from ...core.common.errors import DiraoError
from .exported_model import ExportedObject, MaterialVariant

LIGHTMAP_CHANNEL = 1


def assign_channels(item: ExportedObject, map_first: bool, spare_lightmap: bool, warnings: list[str]) -> None:
    """`map_first` is for a shader that reads everything with the first channel."""
    channels = list(item.rest.mesh.uv_layers.keys())
    baked = list(dict.fromkeys(each.record.uv_layer for each in item.maps if each.image))
    read = [item.layer_of(texture) for each in item.variants for texture in each.pbr.textures]
    if map_first:
        if len(baked) > 1:
            raise DiraoError(f'"{item.name}": its maps use different UV layers. Bake it again in one go.')
        channels = list(dict.fromkeys(filter(None, [*(baked or read[:1]), *channels])))
    elif spare_lightmap and set(channels[LIGHTMAP_CHANNEL:][:1]) & set(baked):
        # The layer stays there too, since a channel cannot be empty; it is a fit lightmap layout as well.
        if len(channels) < MAX_UV_LAYERS:
            channels.append(channels[LIGHTMAP_CHANNEL])
        else:
            warnings.append(f'"{item.name}" has no free UV channel, so leave Generate Lightmap UVs off.')
    item.channels = channels
    item.variants = [_with_channels(item, variant) for variant in item.variants]
    bumps = [item.layer_of(each.pbr.normal.texture) for each in item.variants if each.pbr.normal.texture]
    # The model's own layer is no fit for tangents unless a normal map says so: it may be a palette.
    layers = baked if map_first and baked else [*bumps, *baked, *([] if item.maps else channels)]
    item.tangent_layer = next(filter(None, layers), "")


def _with_channels(item: ExportedObject, variant: MaterialVariant) -> MaterialVariant:
    numbers = {layer: channel for channel, layer in enumerate(item.channels)}
    map_layer = item.stored(variant.map_tile).record.uv_layer if variant.map_tile else ""
    textures = filter(None, [*variant.pbr.textures, variant.pbr.occlusion.texture])
    return variant._replace(
        channel=numbers.get(map_layer),
        texture_channels=tuple((each, numbers.get(item.layer_of(each), 0)) for each in textures),
    )
