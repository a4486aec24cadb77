// The normals of a fragment, in world space, on the mesh's front side.

mat3 normal_matrix()
{
    return mat3(normal_x, normal_y, normal_z);
}

vec3 smooth_normal()
{
    return normalize(normal_matrix() * object_normal);
}

vec3 shading_normal()
{
    if (material.textured.w < 0.5 || lighting.choices.z < 0.5) return smooth_normal();
    vec3 bump = texture(normal_texture, both_uvs.xy).rgb * 2.0 - 1.0;
    float strength = material.factors.y;
    bump = vec3(bump.xy * strength, mix(1.0, bump.z, clamp(strength, 0.0, 1.0)));
    return normalize(normal_matrix() * from_tangent_space(bump, object_normal, material_tangent));
}

// 1 where the front is seen, -1 where the back is.
float seen_side()
{
    return gl_FrontFacing ? handedness : -handedness;
}
