"""With Pixar's library, on the composed stage."""

import re
import zlib
from pathlib import Path

from directional_ao.bake_scripts.blender.data.bundled_libraries import bundled_module

ADDED = r"DirectionalAO|primvars:Occlusion|inputs:occlusion|/sibling|material:binding"
CHANGED = r"inputs:occlusion"
FOR_ENGINES = "$^"
Usd, Sdf = (bundled_module(f"pxr.{name}") for name in ("Usd", "Sdf"))


def facts(path):
    stage = Usd.Stage.Open(str(path))
    stage.Reload()
    found, originals = {}, {}
    prims = list(Usd.PrimRange(stage.GetPseudoRoot(), Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate)))
    for prim in prims:
        for spec in prim.GetPrimStack()[:1] if prim.GetTypeName() == "Material" else ():
            for reference in spec.referenceList.prependedItems:
                if not reference.assetPath and re.fullmatch(
                    rf"{reference.primPath.name}_\d+", prim.GetName()
                ):
                    originals[prim.GetPath()] = reference.primPath
    for prim in prims:
        key = f"{prim.GetPath()}" + "/sibling" * any(prim.GetPath().HasPrefix(each) for each in originals)
        metadata = prim.GetAllAuthoredMetadata()
        metadata["apiSchemas"] = sorted(set(prim.GetAppliedSchemas()) - {"MaterialBindingAPI"})
        metadata["variants"] = {
            name: prim.GetVariantSet(name).GetVariantNames() for name in prim.GetVariantSets().GetNames()
        }
        found |= {f"{key} {name}": plain(value) for name, value in metadata.items()}
        for each in prim.GetAuthoredRelationships():
            found[f"{key}.{each.GetName()}"] = plain(
                [originals.get(path, path) for path in each.GetTargets()]
            )
        for each in prim.GetAuthoredAttributes():
            times = each.GetTimeSamples()
            values = [each.Get(), *times, *map(each.Get, times[::16]), *each.GetConnections()]
            found[f"{key}.{each.GetName()}"] = plain([*values, each.GetAllAuthoredMetadata()])
    return found


def plain(value):
    """A path counts by its file's name, and by whether the file is found."""
    if isinstance(value, dict):
        return {key: plain(child) for key, child in value.items() if key != "default"}
    if isinstance(value, list) or type(value).__name__ == "AssetArray":
        return [plain(child) for child in value]
    if isinstance(value, Sdf.AssetPath):
        return Path(value.path.replace("\\", "/")).name, bool(value.resolvedPath)
    if (
        type(value).__name__.endswith("Array")
        and "String" not in type(value).__name__
        and "Token" not in type(value).__name__
    ):
        return zlib.crc32(bytes(memoryview(value))) if len(value) else 0
    return re.sub(r"(?<!\S)(/|[A-Z]:)\S*[/\\]", "", str(value)) if isinstance(value, str) else str(value)
