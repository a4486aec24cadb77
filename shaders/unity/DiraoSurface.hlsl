// Directional AO: the material and its lighting choices, the same in every pipeline. MIT licence.
// The pipeline includes its own library first, and defines DIRAO_*_TO_WORLD and DIRAO_MIRROR_SIGN.

#ifndef DIRAO_SURFACE_INCLUDED
#define DIRAO_SURFACE_INCLUDED

#define DIRAO_HLSL
#include "DiraoLighting.hlsl"

#define DIRAO_FROM_VERTICES 2
#define DIRAO_NO_MAP 3
#define DIRAO_FROM_UV2 4
#define DIRAO_TANGENT_SPACE 0
#define DIRAO_OBJECT_SPACE 1
#define DIRAO_HEMISPHERE 1
#define DIRAO_ATTENUATED 1
#define DIRAO_BENT_CONE 2

Texture2D _DirectionalAO; SamplerState sampler_DirectionalAO;
Texture2D _MainTex; SamplerState sampler_MainTex;
Texture2D _BumpMap; SamplerState sampler_BumpMap;
Texture2D _MaskMap; SamplerState sampler_MaskMap;
Texture2D _OcclusionMap; SamplerState sampler_OcclusionMap;
Texture2D _EmissionMap; SamplerState sampler_EmissionMap;

CBUFFER_START(UnityPerMaterial)
    float4 _MainTex_ST, _BumpMap_ST, _MaskMap_ST, _EmissionMap_ST, _OcclusionMap_ST;
    float4 _MainTex_UV, _BumpMap_UV, _MaskMap_UV, _EmissionMap_UV, _OcclusionMap_UV;
    float4 _Color, _EmissionColor, _SkyColor, _GroundColor;
    float _MapSource, _MapSpace, _OcclusionStrength, _BentStrength, _SpecularOcclusion, _MultiBounce;
    float _AmbientSource, _AmbientFactor, _SelfShadow, _AttenuationStrength, _ConeSoftness;
    float _VertexTint, _BumpScale, _Metallic, _Smoothness, _EmissionStrength, _Cutoff;
CBUFFER_END

// Unity's Built-in lighting macros need the name "vertex".
struct DiraoVertex
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv0 : TEXCOORD0;
    float2 uv1 : TEXCOORD1;
    float2 uv2 : TEXCOORD2;
    float2 uv3 : TEXCOORD3;
    float2 uv4 : TEXCOORD4;
    float2 uv5 : TEXCOORD5;
    float2 uv6 : TEXCOORD6;
    float2 uv7 : TEXCOORD7;
    float4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

// Directions are in world space.
struct DiraoPoint
{
    float4 uv : TEXCOORD0;       // the base color in xy, the map in zw
    float3 position : TEXCOORD1;
    float3 normal : TEXCOORD2;
    float4 tangent : TEXCOORD3;  // the bitangent's sign in w
    float4 color : TEXCOORD4;    // the tint; or the bent normal and AO, if the vertices hold them
    float4 bumpAndMask : TEXCOORD5;
    float4 emissionAndOcclusion : TEXCOORD6;
};

struct DiraoSurface
{
    float3 albedo;
    float alpha;
    float metallic;
    float smoothness;
    float3 emission;
    float3 normal;
    float3 bent;
    float ao;
};

float3 DiraoFromTangentSpace(DiraoPoint at, float3 direction)
{
    float3 bitangent = at.tangent.w * cross(at.normal, at.tangent.xyz);
    return normalize(direction.x * at.tangent.xyz + direction.y * bitangent + direction.z * at.normal);
}

float3 DiraoBentNormal(DiraoPoint at, float3 rgb)
{
    float3 stored = dirao_decode(rgb);
    if (_MapSpace == DIRAO_TANGENT_SPACE)
        return DiraoFromTangentSpace(at, stored);
    return _MapSpace == DIRAO_OBJECT_SPACE ? DIRAO_NORMAL_TO_WORLD(stored) : stored;
}

float2 DiraoChannel(DiraoVertex v, float channel)
{
    float2 low = channel < 2 ? (channel < 1 ? v.uv0 : v.uv1) : (channel < 3 ? v.uv2 : v.uv3);
    float2 high = channel < 6 ? (channel < 5 ? v.uv4 : v.uv5) : (channel < 7 ? v.uv6 : v.uv7);
    return channel < 4 ? low : high;
}

// `reading` has the UV channel in x. Its y and z shear the UVs, which with the tiling can turn them.
float2 DiraoTextureUV(DiraoVertex v, float4 tiling, float4 reading)
{
    float2 uv = DiraoChannel(v, reading.x);
    return uv * tiling.xy + uv.yx * reading.yz + tiling.zw;
}

#define DIRAO_UV(v, name) DiraoTextureUV(v, name##_ST, name##_UV)

DiraoPoint DiraoPlace(DiraoVertex v)
{
    DiraoPoint at;
    at.uv = float4(DIRAO_UV(v, _MainTex), DiraoChannel(v, _MapSource < DIRAO_FROM_UV2 ? _MapSource : _MapSource - 2));
    at.bumpAndMask = float4(DIRAO_UV(v, _BumpMap), DIRAO_UV(v, _MaskMap));
    at.emissionAndOcclusion = float4(DIRAO_UV(v, _EmissionMap), DIRAO_UV(v, _OcclusionMap));
    at.position = DIRAO_POINT_TO_WORLD(v.vertex.xyz);
    at.normal = DIRAO_NORMAL_TO_WORLD(v.normal);
    float3 tangent = DIRAO_DIRECTION_TO_WORLD(v.tangent.xyz);  // zero on some slivers
    at.tangent = float4(tangent / max(length(tangent), 1e-12), v.tangent.w * DIRAO_MIRROR_SIGN);
    at.color = lerp(float4(1, 1, 1, 1), v.color, _VertexTint);
    if (_MapSource == DIRAO_FROM_VERTICES)
        at.color = float4(DiraoBentNormal(at, v.color.rgb), v.color.a);
    return at;
}

float4 DiraoBaseColor(DiraoPoint at)
{
    float4 tint = _MapSource == DIRAO_FROM_VERTICES ? float4(1, 1, 1, 1) : at.color;
    return _MainTex.Sample(sampler_MainTex, at.uv.xy) * _Color * tint;
}

// In a depth or shadow pass, a transparent surface is solid where it is over the threshold.
void DiraoClipDepth(DiraoPoint at)
{
#if defined(_ALPHATEST_ON) || defined(_SURFACE_TYPE_TRANSPARENT)
    clip(DiraoBaseColor(at).a - _Cutoff);
#endif
}

DiraoSurface DiraoReadSurface(DiraoPoint at, bool front)
{
    DiraoSurface surface;
    float4 base = DiraoBaseColor(at);
#ifdef _ALPHATEST_ON
    clip(base.a - _Cutoff);
#endif
#ifdef _SURFACE_TYPE_TRANSPARENT
    surface.alpha = base.a;
#else
    surface.alpha = 1.0;
#endif
    surface.albedo = base.rgb;

    float4 mask = _MaskMap.Sample(sampler_MaskMap, at.bumpAndMask.zw);
    surface.metallic = mask.r * _Metallic;
    surface.smoothness = mask.a * _Smoothness;
    float3 glow = _EmissionMap.Sample(sampler_EmissionMap, at.emissionAndOcclusion.xy).rgb;
    surface.emission = glow * _EmissionColor.rgb * _EmissionStrength;

    float3 bump = UnpackNormal(_BumpMap.Sample(sampler_BumpMap, at.bumpAndMask.xy));
    surface.normal = DiraoFromTangentSpace(at, float3(bump.xy * _BumpScale, lerp(1.0, bump.z, saturate(_BumpScale))));

    float4 map = _DirectionalAO.Sample(sampler_DirectionalAO, at.uv.zw);
    map.rgb = DiraoBentNormal(at, map.rgb);
    if (_MapSource == DIRAO_FROM_VERTICES)
        map = float4(normalize(at.color.rgb), at.color.a);
    if (_MapSource == DIRAO_NO_MAP)
        map = float4(surface.normal, 1.0);
    surface.bent = normalize(lerp(surface.normal, map.rgb, _BentStrength));
    // The artist's own occlusion stands for the same shadows, so the darker wins.
    float own = _OcclusionMap.Sample(sampler_OcclusionMap, at.emissionAndOcclusion.zw).g;
    surface.ao = min(lerp(1.0, map.a, _OcclusionStrength), own);

    // Only the front was baked: the back borrows its mirror image.
    if (!front)
    {
        surface.normal = reflect(surface.normal, normalize(at.normal));
        surface.bent = reflect(surface.bent, normalize(at.normal));
    }
    return surface;
}

// Diffuse ambient light. `scene` is Unity's probes or lightmap, looked up along the bent normal.
float3 DiraoAmbient(DiraoSurface surface, float3 scene)
{
    float3 hemisphere = dirao_hemisphere(_GroundColor.rgb, _SkyColor.rgb, surface.bent, float3(0, 1, 0), 0.0);
    float3 sky = _AmbientSource == DIRAO_HEMISPHERE ? hemisphere : scene;
    float3 bounced = sky * dirao_multi_bounce(surface.ao, surface.albedo);
    return lerp(dirao_directional_ambient(sky, surface.ao), bounced, _MultiBounce);
}

// Multiplies the reflection probes.
float DiraoSpecularOcclusion(DiraoSurface surface, float3 view)
{
    float3 reflected = reflect(-view, surface.normal);
    float roughness = 1.0 - surface.smoothness;
    float visible = dirao_specular_occlusion(surface.normal, surface.bent, surface.ao, reflected, roughness);
    return lerp(1.0, visible, _SpecularOcclusion);
}

// Multiplies a light's colour, to which Unity then applies Lambert's cosine.
float DiraoSelfShadow(DiraoSurface surface, float3 light)
{
    if (_SelfShadow == DIRAO_BENT_CONE)
        return dirao_cone_shadow(surface.normal, surface.bent, surface.ao, light, radians(_ConeSoftness));
    if (_SelfShadow != DIRAO_ATTENUATED)
        return 1.0;
    float lit = dirao_lambert(surface.normal, light);
    return dirao_attenuated_light(lit, 1.0 - surface.ao, _AttenuationStrength) / max(lit, 1e-4);
}

// The share of the main light that arrives from everywhere. The pass dims the light itself by as much.
float3 DiraoAmbientTerm(float3 lightColor)
{
    return dirao_ambient_term(float3(1, 1, 1), lightColor, 0.0, _AmbientFactor);
}

#endif
