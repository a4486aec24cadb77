// Directional AO: functions for Shader Graph's Custom Function node. MIT licence.
// Vectors are in world space. Map is the RGBA of a Sample Texture 2D node of type Default, or a vertex colour.

#ifndef DIRAO_SHADER_GRAPH_INCLUDED
#define DIRAO_SHADER_GRAPH_INCLUDED

#define DIRAO_HLSL
#include "DiraoLighting.hlsl"

void DiraoTangentMap_float(float4 Map, float3 Tangent, float3 Bitangent, float3 Normal, out float3 Bent, out float AO)
{
    Bent = normalize(mul(dirao_decode(Map.rgb), float3x3(Tangent, Bitangent, Normal)));
    AO = Map.a;
}

void DiraoObjectMap_float(float4 Map, out float3 Bent, out float AO)
{
    Bent = TransformObjectToWorldNormal(dirao_decode(Map.rgb));
    AO = Map.a;
}

void DiraoHemisphere_float(float3 Ground, float3 Sky, float3 Direction, float AO, out float3 Light)
{
    Light = dirao_hemisphere(Ground, Sky, Direction, float3(0, 1, 0), 1.0 - AO);
}

void DiraoAmbientTerm_float(float3 Albedo, float3 LightColor, float Lit, float Factor, out float3 Color)
{
    Color = dirao_ambient_term(Albedo, LightColor, Lit, Factor);
}

void DiraoAttenuatedLight_float(float3 Normal, float3 ToLight, float AO, float Strength, out float Lit)
{
    Lit = dirao_attenuated_light(dirao_lambert(Normal, ToLight), 1.0 - AO, Strength);
}

void DiraoConeShadow_float(float3 Normal, float3 Bent, float AO, float3 ToLight, float Degrees, out float Visible)
{
    Visible = dirao_cone_shadow(Normal, Bent, AO, ToLight, radians(Degrees));
}

void DiraoSpecularOcclusion_float(float3 Normal, float3 Bent, float AO, float3 View, float Smoothness, out float Visible)
{
    Visible = dirao_specular_occlusion(Normal, Bent, AO, reflect(-normalize(View), Normal), 1.0 - Smoothness);
}

void DiraoMultiBounce_float(float AO, float3 Albedo, out float3 Occlusion)
{
    Occlusion = dirao_multi_bounce(AO, Albedo);
}

#endif
