void main()
{
    mat4 matrix = placement();
    vec3 x = matrix[0].xyz;
    vec3 y = matrix[1].xyz;
    vec3 z = matrix[2].xyz;
    // The inverse transpose, but for a positive factor; it exists even for a flattened object.
    handedness = dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0;
    float scale = handedness / max(dot(x, x) + dot(y, y) + dot(z, z), 1e-30);
    normal_x = cross(y, z) * scale;
    normal_y = cross(z, x) * scale;
    normal_z = cross(x, y) * scale;

    world_position = (matrix * vec4(position, 1.0)).xyz;
    object_normal = normal;
    material_tangent = tangent;
    baked_tangent = map_tangent;
    baked_color = baked;
    both_uvs = uvs;
    base_color = material.base_color.rgb * tint;
    gl_Position = view_projection * vec4(world_position, 1.0);

    plain_light = vec3(0.0);
    bent_light = vec3(0.0);
    if (chosen_mode() == MODE_HEMISPHERE_VERTEX) {
        mat3 to_world = mat3(normal_x, normal_y, normal_z);
        vec4 stored = int(material.map.x) == MAP_TEXTURE ? textureLod(map_texture, inside_map(uvs.zw), 0.0) : baked;
        vec4 open = decode_map(stored, normal, map_tangent, to_world);
        float ao = int(lighting.choices.y) == OCCLUSION_NONE ? 1.0 : open.a;
        plain_light = hemisphere_light(normalize(to_world * normal), ao);
        // A texture's bent normal follows the normal map, which is too fine to sample at vertices.
        bent_light = int(material.map.x) == MAP_TEXTURE ? plain_light : hemisphere_light(open.xyz, ao);
    }
}
