// Reading a mesh's map, in either stage. Uses the `material` block.

// Blender's textures repeat, which would blend a map's opposite edges. Only a relief is meant to.
vec2 inside_map(vec2 uv)
{
    if (material.map.z > 0.5) return uv;
    vec2 half_texel = 0.5 / vec2(textureSize(map_texture, 0));
    return clamp(uv, half_texel, 1.0 - half_texel);
}

// As Blender does it: in object space, from vectors that are interpolated but not normalised.
vec3 from_tangent_space(vec3 direction, vec3 normal, vec4 tangent)
{
    vec3 bitangent = tangent.w * cross(normal, tangent.xyz);
    return direction.x * tangent.xyz + direction.y * bitangent + direction.z * normal;
}

// The bent normal in world space, and the AO. `stored` is a texel or a vertex color.
vec4 decode_map(vec4 stored, vec3 normal, vec4 tangent, mat3 to_world)
{
    int kind = int(material.map.x);
    int space = int(material.map.y);
    if (kind == MAP_NONE || kind == MAP_VERTEX_OCCLUSION) {
        return vec4(normalize(to_world * normal), kind == MAP_NONE ? 1.0 : 1.0 - stored.r);
    }
    vec3 b = (material.decoding * vec4(dirao_decode(stored.rgb), 0.0)).xyz;
    if (space == SPACE_TANGENT) b = from_tangent_space(b, normal, tangent);
    if (space != SPACE_WORLD) b = to_world * b;
    return vec4(b / max(length(b), 1e-20), stored.a);
}
