// Directional AO: a lit shader for URP and the Built-in pipeline. MIT licence.
// Unity skips the first SubShader where URP is absent or not in use.

Shader "Directional AO/Lit"
{
    Properties
    {
        [Header(Directional AO)]
        [NoScaleOffset] _DirectionalAO ("Bent Normal (RGB) AO (A)", 2D) = "white" {}
        [Enum(UV0, 0, UV1, 1, UV2, 4, UV3, 5, UV4, 6, Vertex Color, 2, None, 3)] _MapSource ("Read From", Float) = 3
        [Enum(Tangent, 0, Object, 1, World, 2)] _MapSpace ("Space", Float) = 0
        _OcclusionStrength ("AO", Range(0, 1)) = 1
        _BentStrength ("Bent Normal", Range(0, 1)) = 1
        _SpecularOcclusion ("Specular Occlusion", Range(0, 1)) = 1
        _MultiBounce ("Multi-bounce", Range(0, 1)) = 1

        [Header(Ambient Light)]
        [Enum(Scene, 0, Hemisphere, 1)] _AmbientSource ("Source", Float) = 0
        _SkyColor ("Hemisphere Sky", Color) = (0.81, 0.88, 1, 1)
        _GroundColor ("Hemisphere Ground", Color) = (0.42, 0.33, 0.25, 1)
        _AmbientFactor ("Ambient Term", Range(0, 1)) = 0

        [Header(Self Shadow)]
        [Enum(Off, 0, AO Attenuated, 1, Bent Cone, 2)] _SelfShadow ("Model", Float) = 2
        _AttenuationStrength ("Attenuation", Range(0, 16)) = 4
        _ConeSoftness ("Cone Softness (Degrees)", Range(1, 90)) = 25

        [Header(Surface)]
        [MainTexture] _MainTex ("Base Map", 2D) = "white" {}
        [MainColor] _Color ("Base Color", Color) = (1, 1, 1, 1)
        [ToggleUI] _VertexTint ("Multiply by Vertex Color", Float) = 0
        [Normal] _BumpMap ("Normal Map", 2D) = "bump" {}
        _BumpScale ("Normal Strength", Float) = 1
        _MaskMap ("Metallic (R) Smoothness (A)", 2D) = "white" {}
        _Metallic ("Metallic", Range(0, 1)) = 0
        _Smoothness ("Smoothness", Range(0, 1)) = 0.5
        _OcclusionMap ("Occlusion Map (G)", 2D) = "white" {}
        _EmissionMap ("Emission Map", 2D) = "white" {}
        _EmissionColor ("Emission Color", Color) = (0, 0, 0, 1)
        _EmissionStrength ("Emission Strength", Float) = 1

        [Header(UV Channel in X and Shear in Y and Z)]
        _MainTex_UV ("Base Map", Vector) = (0, 0, 0, 0)
        _BumpMap_UV ("Normal Map", Vector) = (0, 0, 0, 0)
        _MaskMap_UV ("Metallic and Smoothness", Vector) = (0, 0, 0, 0)
        _OcclusionMap_UV ("Occlusion Map", Vector) = (0, 0, 0, 0)
        _EmissionMap_UV ("Emission Map", Vector) = (0, 0, 0, 0)

        [Header(Transparency)]
        [Toggle(_ALPHATEST_ON)] _AlphaClip ("Alpha Clipping", Float) = 0
        _Cutoff ("Threshold", Range(0, 1)) = 0.5
        [Toggle(_SURFACE_TYPE_TRANSPARENT)] _Transparent ("Transparent", Float) = 0
        [Enum(UnityEngine.Rendering.BlendMode)] _DstBlend ("Destination Blend", Float) = 0
        [ToggleUI] _ZWrite ("Write Depth", Float) = 1
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2
    }

    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal": "14.0" }

        // Dynamic batching would move the vertices to world space, and so turn an object-space map.
        Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Opaque" "DisableBatching" = "True" }
        Cull [_Cull]

        Pass
        {
            Name "Forward"
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend One [_DstBlend]
            ZWrite [_ZWrite]

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ForwardVertex
            #pragma fragment ForwardFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _LIGHT_LAYERS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BLENDING
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BOX_PROJECTION
            #pragma multi_compile _ LIGHTMAP_ON
            #pragma multi_compile _ DIRLIGHTMAP_COMBINED
            #pragma multi_compile _ LIGHTMAP_SHADOW_MIXING
            #pragma multi_compile _ SHADOWS_SHADOWMASK
            #pragma multi_compile_fog
            #pragma multi_compile_instancing
            #pragma instancing_options renderinglayer
            #if UNITY_VERSION >= 60010000
                #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
                #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
            #else
                #pragma multi_compile _ _FORWARD_PLUS
            #endif
            #if UNITY_VERSION >= 60000000
                #pragma multi_compile _ USE_LEGACY_LIGHTMAPS
                #include_with_pragmas "Packages/com.unity.render-pipelines.universal/ShaderLibrary/ProbeVolumeVariants.hlsl"
            #endif
            #include "DiraoUniversal.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment DepthFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #pragma multi_compile_instancing
            #include "DiraoUniversal.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ForwardVertex
            #pragma fragment DepthFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma multi_compile_instancing
            #include "DiraoUniversal.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "DepthNormals"
            Tags { "LightMode" = "DepthNormalsOnly" }

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ForwardVertex
            #pragma fragment NormalsFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #pragma multi_compile_instancing
            #include "DiraoUniversal.hlsl"
            ENDHLSL
        }

        Pass
        {
            Name "Meta"
            Tags { "LightMode" = "Meta" }
            Cull Off

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex LightmapperVertex
            #pragma fragment LightmapperFragment
            #define DIRAO_META_PASS
            #include "DiraoUniversal.hlsl"
            ENDHLSL
        }
    }

    SubShader
    {
        Tags { "RenderType" = "Opaque" "DisableBatching" = "True" }
        Cull [_Cull]

        Pass
        {
            Name "ForwardBase"
            Tags { "LightMode" = "ForwardBase" }
            Blend One [_DstBlend]
            ZWrite [_ZWrite]

            CGPROGRAM
            #pragma target 3.5
            #pragma vertex ForwardVertex
            #pragma fragment BaseFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
            #pragma multi_compile_fwdbase
            #pragma multi_compile_fog
            #pragma multi_compile_instancing
            #include "DiraoBuiltIn.hlsl"
            ENDCG
        }

        Pass
        {
            Name "ForwardAdd"
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One, Zero One
            ZWrite Off

            CGPROGRAM
            #pragma target 3.5
            #pragma vertex ForwardVertex
            #pragma fragment AddFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
            #pragma multi_compile_fwdadd_fullshadows
            #pragma multi_compile_fog
            #include "DiraoBuiltIn.hlsl"
            ENDCG
        }

        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }

            CGPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment ShadowFragment
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _SURFACE_TYPE_TRANSPARENT
            #pragma multi_compile_shadowcaster
            #pragma multi_compile_instancing
            #define DIRAO_SHADOW_PASS
            #include "DiraoBuiltIn.hlsl"
            ENDCG
        }

        Pass
        {
            Name "Meta"
            Tags { "LightMode" = "Meta" }
            Cull Off

            CGPROGRAM
            #pragma target 3.5
            #pragma vertex LightmapperVertex
            #pragma fragment LightmapperFragment
            #define DIRAO_META_PASS
            #include "DiraoBuiltIn.hlsl"
            ENDCG
        }
    }
}
