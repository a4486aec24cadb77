// Directional AO: the passes for URP 14 (Unity 2022.3) and later. MIT licence.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"

#define DIRAO_POINT_TO_WORLD(p) TransformObjectToWorld(p)
#define DIRAO_NORMAL_TO_WORLD(n) TransformObjectToWorldNormal(n)
#define DIRAO_DIRECTION_TO_WORLD(d) TransformObjectToWorldDir(d, false)
#define DIRAO_MIRROR_SIGN GetOddNegativeScale()
#include "DiraoSurface.hlsl"

// Unity 6.1 renamed Forward+.
#if UNITY_VERSION >= 60010000
    #define DIRAO_CLUSTERED USE_CLUSTER_LIGHT_LOOP
    #define DIRAO_SKIP_BAKED_LIGHT CLUSTER_LIGHT_LOOP_SUBTRACTIVE_LIGHT_CHECK
#else
    #define DIRAO_CLUSTERED USE_FORWARD_PLUS
    #define DIRAO_SKIP_BAKED_LIGHT FORWARD_PLUS_SUBTRACTIVE_LIGHT_CHECK
#endif

float3 _LightDirection;
float3 _LightPosition;

struct Varyings
{
    float4 pos : SV_POSITION;
    DiraoPoint at;
    float4 vertexLightAndFog : TEXCOORD7;
    float2 lightmapUV : TEXCOORD8;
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
    output.pos = TransformWorldToHClip(output.at.position);
    output.vertexLightAndFog.rgb = VertexLighting(output.at.position, output.at.normal);
    output.vertexLightAndFog.a = ComputeFogFactor(output.pos.z);
    OUTPUT_LIGHTMAP_UV(v.uv1, unity_LightmapST, output.lightmapUV);
    return output;
}

InputData ReadInputData(Varyings input, DiraoSurface surface)
{
    InputData inputData = (InputData)0;
    inputData.positionWS = input.at.position;
    inputData.normalWS = surface.normal;
    inputData.viewDirectionWS = GetWorldSpaceNormalizeViewDir(input.at.position);
    inputData.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.pos);
    inputData.fogCoord = InitializeInputDataFog(float4(input.at.position, 1.0), input.vertexLightAndFog.a);
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN) && !defined(_SURFACE_TYPE_TRANSPARENT)
    inputData.shadowCoord = GetShadowCoord(GetVertexPositionInputs(TransformWorldToObject(input.at.position)));
#elif defined(MAIN_LIGHT_CALCULATE_SHADOWS)
    inputData.shadowCoord = TransformWorldToShadowCoord(input.at.position);
#endif

    // Always per pixel: light from the vertices would know nothing of the bent normal.
    inputData.shadowMask = SAMPLE_SHADOWMASK(input.lightmapUV);
#if !defined(LIGHTMAP_ON) && (defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2))
    inputData.bakedGI = SAMPLE_GI(half3(0, 0, 0), GetAbsolutePositionWS(input.at.position), surface.bent,
        inputData.viewDirectionWS, input.pos.xy, float4(1, 1, 1, 1), inputData.shadowMask);
#else
    inputData.bakedGI = SAMPLE_GI(input.lightmapUV, half3(0, 0, 0), surface.bent);
#endif
    return inputData;
}

Light OnOurLayers(Light light)
{
#ifdef _LIGHT_LAYERS
    light.color *= IsMatchingLightLayer(light.layerMask, GetMeshRenderingLayer()) ? 1.0 : 0.0;
#endif
    return light;
}

float3 DirectLight(DiraoSurface surface, BRDFData brdf, InputData inputData, Light light)
{
    light.color *= DiraoSelfShadow(surface, light.direction);
    return LightingPhysicallyBased(brdf, light, inputData.normalWS, inputData.viewDirectionWS);
}

float3 AdditionalLights(DiraoSurface surface, BRDFData brdf, InputData inputData, AmbientOcclusionFactor screen)
{
    float3 color = 0;
#ifdef _ADDITIONAL_LIGHTS
    half4 shadowMask = CalculateShadowMask(inputData);
    #if DIRAO_CLUSTERED
    [loop] for (uint lightIndex = 0; lightIndex < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); lightIndex++)
    {
        DIRAO_SKIP_BAKED_LIGHT
        Light sun = OnOurLayers(GetAdditionalLight(lightIndex, inputData, shadowMask, screen));
        color += DirectLight(surface, brdf, inputData, sun);
    }
    #endif
    uint lightCount = GetAdditionalLightsCount();
    LIGHT_LOOP_BEGIN(lightCount)
        Light lamp = OnOurLayers(GetAdditionalLight(lightIndex, inputData, shadowMask, screen));
        color += DirectLight(surface, brdf, inputData, lamp);
    LIGHT_LOOP_END
#endif
    return color;
}

half4 ForwardFragment(Varyings input, FRONT_FACE_TYPE face : FRONT_FACE_SEMANTIC) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    DiraoSurface surface = DiraoReadSurface(input.at, IS_FRONT_VFACE(face, true, false));
    InputData inputData = ReadInputData(input, surface);
    AmbientOcclusionFactor screen = GetScreenSpaceAmbientOcclusion(inputData.normalizedScreenSpaceUV);
    surface.ao = min(surface.ao, screen.indirectAmbientOcclusion);

    BRDFData brdf;
    half alpha = surface.alpha;
    InitializeBRDFData(surface.albedo, surface.metallic, half3(0, 0, 0), surface.smoothness, alpha, brdf);
    Light sun = OnOurLayers(GetMainLight(inputData, CalculateShadowMask(inputData), screen));
    MixRealtimeAndBakedGI(sun, inputData.normalWS, inputData.bakedGI);

    // With no diffuse light, GlobalIllumination leaves the reflection probes.
    float3 color = GlobalIllumination(brdf, (BRDFData)0, 0.0, half3(0, 0, 0),
        DiraoSpecularOcclusion(surface, inputData.viewDirectionWS), inputData.positionWS,
        inputData.normalWS, inputData.viewDirectionWS, inputData.normalizedScreenSpaceUV);
    float3 ambient = DiraoAmbient(surface, inputData.bakedGI) + DiraoAmbientTerm(sun.color);
    color += brdf.diffuse * (ambient + input.vertexLightAndFog.rgb);
    color += DirectLight(surface, brdf, inputData, sun) * (1.0 - _AmbientFactor);
    color += AdditionalLights(surface, brdf, inputData, screen) + surface.emission;
    return half4(MixFog(color, inputData.fogCoord) * surface.alpha, surface.alpha);
}

Varyings ShadowVertex(DiraoVertex v)
{
    Varyings output = ForwardVertex(v);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 light = normalize(_LightPosition - output.at.position);
#else
    float3 light = _LightDirection;
#endif
    output.pos = TransformWorldToHClip(ApplyShadowBias(output.at.position, output.at.normal, light));
    // A caster in front of the near plane is flattened onto it.
#if UNITY_REVERSED_Z
    output.pos.z = min(output.pos.z, UNITY_NEAR_CLIP_VALUE);
#else
    output.pos.z = max(output.pos.z, UNITY_NEAR_CLIP_VALUE);
#endif
    return output;
}

half4 DepthFragment(Varyings input) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(input);
    DiraoClipDepth(input.at);
    return input.pos.z;
}

half4 NormalsFragment(Varyings input, FRONT_FACE_TYPE face : FRONT_FACE_SEMANTIC) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(input);
    float3 normal = DiraoReadSurface(input.at, IS_FRONT_VFACE(face, true, false)).normal;
#ifdef _GBUFFER_NORMALS_OCT
    normal = PackFloat2To888(saturate(PackNormalOctQuadEncode(normal) * 0.5 + 0.5));
#endif
    return half4(normal, 0.0);
}

#ifdef DIRAO_META_PASS
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/MetaInput.hlsl"
#define DIRAO_META_POSITION(v) UnityMetaVertexPosition(v.vertex.xyz, v.uv1, v.uv2)
#include "DiraoMeta.hlsl"
#endif
