// Directional AO: the lighting formulas. MIT licence.
// Compiles as GLSL, and as HLSL after "#define DIRAO_HLSL". No function reads a global.
//
// n: shading normal   l: towards the light   b: bent normal   (unit vectors, all in one space)
// ao: the map's alpha, 1 where open          lit: dirao_lambert(n, l)

#ifndef DIRAO_LIGHTING_INCLUDED
#define DIRAO_LIGHTING_INCLUDED

#ifdef DIRAO_HLSL
#define vec3 float3
#define mix lerp
#endif

// A unit direction from a map's RGB. Alpha needs no decoding.
vec3 dirao_decode(vec3 rgb)
{
    vec3 direction = rgb * 2.0 - 1.0;
    return direction / max(length(direction), 1e-6);
}

float dirao_lambert(vec3 n, vec3 l)
{
    return clamp(dot(n, l), 0.0, 1.0);
}

// A share `factor` of the light arrives from everywhere, and the rest from its direction.
vec3 dirao_ambient_term(vec3 albedo, vec3 light, float lit, float factor)
{
    return albedo * light * (factor + (1.0 - factor) * lit);
}

// Sky above and ground below. `occlusion` is 1 - ao. Pass b as `direction` for directional ambient.
vec3 dirao_hemisphere(vec3 ground, vec3 sky, vec3 direction, vec3 up, float occlusion)
{
    return mix(ground, sky, dot(direction, up) * 0.5 + 0.5) * (1.0 - occlusion);
}

// What a white surface facing d reflects (Ramamoorthi and Hanrahan 2001).
// The coefficients include the cosine lobe and the basis functions' constants.
vec3 dirao_sh9(vec3 sh[9], vec3 d)
{
    vec3 sum = sh[0] + sh[1] * d.y + sh[2] * d.z + sh[3] * d.x
        + sh[4] * (d.x * d.y) + sh[5] * (d.y * d.z) + sh[6] * (3.0 * d.z * d.z - 1.0)
        + sh[7] * (d.x * d.z) + sh[8] * (d.x * d.x - d.y * d.y);
    return max(sum, vec3(0.0, 0.0, 0.0));
}

// `sky_along_b` is dirao_sh9(sh, b), or the engine's own ambient light looked up along b.
vec3 dirao_directional_ambient(vec3 sky_along_b, float ao)
{
    return sky_along_b * ao;
}

// AO-attenuated light: replaces `lit`. `block` is 1 - ao, or 1 - height; `strength` is usually 4.
float dirao_attenuated_light(float lit, float block, float strength)
{
    return clamp(lit - block * strength * (1.0 - lit), 0.0, 1.0);
}

// The cosine of the half-angle of the cone about b that lets in as much light as the real opening.
float dirao_cone_cosine(float ao)
{
    return sqrt(clamp(1.0 - ao, 0.0, 1.0));
}

// The solid angle, over 2 pi, that two cones share (Oat and Sander 2007).
float dirao_cone_overlap(float cos_first, float cos_second, float cos_between)
{
    float first = acos(cos_first);
    float second = acos(cos_second);
    float between = acos(clamp(cos_between, -1.0, 1.0));
    float depth = clamp((first + second - between) / max(2.0 * min(first, second), 1e-6), 0.0, 1.0);
    return (1.0 - max(cos_first, cos_second)) * smoothstep(0.0, 1.0, depth);
}

// The share of a cone about `direction` that passes through the bent cone.
// Only the part above the surface counts, so an open surface gives 1.
float dirao_cone_visibility(vec3 n, vec3 b, float ao, vec3 direction, float cos_spread)
{
    float cos_cone = min(cos_spread, 0.9999);
    float passing = dirao_cone_overlap(dirao_cone_cosine(ao), cos_cone, dot(b, direction));
    float above = dirao_cone_overlap(0.0, cos_cone, dot(n, direction));
    return min(passing / max(above, 1e-7), 1.0);
}

// Soft directional self-shadow: multiplies `lit`. `softness` is the light's angular radius, 0 to pi / 2.
float dirao_cone_shadow(vec3 n, vec3 b, float ao, vec3 l, float softness)
{
    return dirao_cone_visibility(n, b, ao, l, cos(softness));
}

// Multiplies the ambient reflection that arrives along `reflected` (Jimenez et al. 2016).
float dirao_specular_occlusion(vec3 n, vec3 b, float ao, vec3 reflected, float roughness)
{
    return dirao_cone_visibility(n, b, ao, reflected, pow(10.0, -roughness * roughness));
}

// AO with the light that bounces between surfaces of this albedo put back (Jimenez et al. 2016).
vec3 dirao_multi_bounce(float ao, vec3 albedo)
{
    vec3 cubic = 2.0404 * albedo - 0.3324;
    vec3 square = 0.6417 - 4.7951 * albedo;
    vec3 first = 2.7552 * albedo + 0.6903;
    return max(vec3(ao, ao, ao), ((cubic * ao + square) * ao + first) * ao);
}

// What Cycles bakes under the positive sky (side 1) or the negative sky (side -1).
// The map keeps no length for the mean open direction, so the bent cone's stands in.
vec3 dirao_sky_pass(vec3 b, float ao, float side)
{
    float cosine = dirao_cone_cosine(ao);
    return 0.5 * (ao + side * b * (2.0 / 3.0) * (1.0 - cosine * cosine * cosine));
}

#ifdef DIRAO_HLSL
#undef vec3
#undef mix
#endif

#endif
