// Directional AO: the passes for the Built-in pipeline. MIT licence.

// Light from the vertices would know nothing of the bent normal.
#define UNITY_SAMPLE_FULL_SH_PER_PIXEL 1

#include "UnityCG.cginc"
#include "UnityPBSLighting.cginc"
#include "AutoLight.cginc"

#define DIRAO_POINT_TO_WORLD(p) mul(unity_ObjectToWorld, float4(p, 1.0)).xyz
#define DIRAO_NORMAL_TO_WORLD(n) UnityObjectToWorldNormal(n)
#define DIRAO_DIRECTION_TO_WORLD(d) mul((float3x3)unity_ObjectToWorld, d)
#define DIRAO_MIRROR_SIGN unity_WorldTransformParams.w
#include "DiraoSurface.hlsl"

#if defined(DIRAO_META_PASS)

#include "UnityMetaPass.cginc"
#define DIRAO_META_POSITION(v) UnityMetaVertexPosition(v.vertex, v.uv1, v.uv2, unity_LightmapST, unity_DynamicLightmapST)
#include "DiraoMeta.hlsl"

#elif defined(DIRAO_SHADOW_PASS)

struct Varyings
{
    float4 pos : SV_POSITION;
    DiraoPoint at;
    UNITY_VERTEX_OUTPUT_STEREO
};

Varyings ShadowVertex(DiraoVertex v)
{
    Varyings output = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(v);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    output.at = DiraoPlace(v);
    output.pos = UnityApplyLinearShadowBias(UnityClipSpaceShadowCasterPos(v.vertex, v.normal));
    return output;
}

half4 ShadowFragment(Varyings input) : SV_Target
{
    DiraoClipDepth(input.at);
    return 0;
}

#else

struct Varyings
{
    float4 pos : SV_POSITION;
    DiraoPoint at;
    float4 lightmapUV : TEXCOORD7;
    float3 vertexLight : TEXCOORD8;
    UNITY_LIGHTING_COORDS(9, 10)
    UNITY_FOG_COORDS(11)
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

Varyings ForwardVertex(DiraoVertex v)
{
    Varyings output = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(v);
    UNITY_TRANSFER_INSTANCE_ID(v, output);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    output.at = DiraoPlace(v);
    output.pos = UnityObjectToClipPos(v.vertex);
    output.lightmapUV.xy = v.uv1 * unity_LightmapST.xy + unity_LightmapST.zw;
    output.lightmapUV.zw = v.uv2 * unity_DynamicLightmapST.xy + unity_DynamicLightmapST.zw;
#ifdef VERTEXLIGHT_ON
    output.vertexLight = Shade4PointLights(unity_4LightPosX0, unity_4LightPosY0, unity_4LightPosZ0,
        unity_LightColor[0].rgb, unity_LightColor[1].rgb, unity_LightColor[2].rgb, unity_LightColor[3].rgb,
        unity_4LightAtten0, output.at.position, output.at.normal);
#endif
    UNITY_TRANSFER_LIGHTING(output, v.uv1);
    UNITY_TRANSFER_FOG(output, output.pos);
    return output;
}

// The light of this pass, and what Unity needs to look up lightmaps and probes.
UnityGIInput ReadLights(Varyings input)
{
    UnityGIInput lights = (UnityGIInput)0;
    lights.worldPos = input.at.position;
    lights.worldViewDir = normalize(UnityWorldSpaceViewDir(input.at.position));
    lights.lightmapUV = input.lightmapUV;
    lights.light.color = _LightColor0.rgb;
    lights.light.dir = Unity_SafeNormalize(UnityWorldSpaceLightDir(input.at.position));
    UNITY_LIGHT_ATTENUATION(attenuation, input, lights.worldPos);
    lights.atten = attenuation;

    lights.probeHDR[0] = unity_SpecCube0_HDR;
    lights.probeHDR[1] = unity_SpecCube1_HDR;
#if defined(UNITY_SPECCUBE_BLENDING) || defined(UNITY_SPECCUBE_BOX_PROJECTION)
    lights.boxMin[0] = unity_SpecCube0_BoxMin;
    lights.boxMin[1] = unity_SpecCube1_BoxMin;
#endif
#ifdef UNITY_SPECCUBE_BOX_PROJECTION
    lights.boxMax[0] = unity_SpecCube0_BoxMax;
    lights.boxMax[1] = unity_SpecCube1_BoxMax;
    lights.probePosition[0] = unity_SpecCube0_ProbePosition;
    lights.probePosition[1] = unity_SpecCube1_ProbePosition;
#endif
    return lights;
}

// The Standard shader's reflection of one light, of ambient light and of the reflection probes.
float3 Shade(DiraoSurface surface, float3 view, UnityLight light, float3 ambient, float3 reflection)
{
    half3 specular;
    half oneMinusReflectivity;
    half3 diffuse = DiffuseAndSpecularFromMetallic(surface.albedo, surface.metallic, specular, oneMinusReflectivity);
    UnityIndirect indirect;
    indirect.diffuse = ambient;
    indirect.specular = reflection;
    light.color *= DiraoSelfShadow(surface, light.dir);
    return UNITY_BRDF_PBS(diffuse, specular, oneMinusReflectivity, surface.smoothness, surface.normal, view, light, indirect).rgb;
}

half4 BaseFragment(Varyings input, bool front : SV_IsFrontFace) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    DiraoSurface surface = DiraoReadSurface(input.at, front);
    UnityGIInput lights = ReadLights(input);
    float3 view = lights.worldViewDir;

    UnityGI scene = UnityGI_Base(lights, 1.0, surface.bent);
    Unity_GlossyEnvironmentData gloss = UnityGlossyEnvironmentSetup(surface.smoothness, view, surface.normal, half3(0, 0, 0));
    float3 reflection = UnityGI_IndirectSpecular(lights, DiraoSpecularOcclusion(surface, view), gloss);
    float3 ambient = DiraoAmbient(surface, scene.indirect.diffuse) + input.vertexLight;
    ambient += DiraoAmbientTerm(lights.light.color);
    scene.light.color *= 1.0 - _AmbientFactor;

    half4 color = half4(Shade(surface, view, scene.light, ambient, reflection) + surface.emission, 1.0);
    UNITY_APPLY_FOG(input.fogCoord, color);
    return half4(color.rgb * surface.alpha, surface.alpha);
}

half4 AddFragment(Varyings input, bool front : SV_IsFrontFace) : SV_Target
{
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    DiraoSurface surface = DiraoReadSurface(input.at, front);
    UnityGIInput lights = ReadLights(input);
    lights.light.color *= lights.atten;

    half4 color = half4(Shade(surface, lights.worldViewDir, lights.light, float3(0, 0, 0), float3(0, 0, 0)), 1.0);
    UNITY_APPLY_FOG_COLOR(input.fogCoord, color, half4(0, 0, 0, 0));
    return half4(color.rgb * surface.alpha, 0.0);
}

#endif
