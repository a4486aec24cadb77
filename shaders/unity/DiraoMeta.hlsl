// Directional AO: what the lightmapper reads of a material, in every pipeline. MIT licence.

struct MetaVaryings
{
    float4 pos : SV_POSITION;
    DiraoPoint at;
};

MetaVaryings LightmapperVertex(DiraoVertex v)
{
    MetaVaryings output;
    output.at = DiraoPlace(v);
    output.pos = DIRAO_META_POSITION(v);
    return output;
}

half4 LightmapperFragment(MetaVaryings input) : SV_Target
{
    DiraoSurface surface = DiraoReadSurface(input.at, true);
    UnityMetaInput meta = (UnityMetaInput)0;
    meta.Albedo = surface.albedo;
    meta.Emission = surface.emission;
    return UnityMetaFragment(meta);
}
