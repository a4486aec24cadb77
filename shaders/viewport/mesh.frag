// `screen`: width, height, the depth bias towards the eye, and whether live occlusion is on.

// Coarser mipmaps would spread the black of buried texels out of every contact.
#define SHARPEN 0.25

vec4 baked_opening(vec3 n)
{
    vec2 uv = both_uvs.zw;
    bool textured = int(material.map.x) == MAP_TEXTURE;
    vec4 stored = textured ? textureGrad(map_texture, inside_map(uv), dFdx(uv) * SHARPEN, dFdy(uv) * SHARPEN) : baked_color;
    vec4 open = decode_map(stored, object_normal, baked_tangent, normal_matrix());
    vec3 base = smooth_normal();
    if (!textured) open.xyz = normalize(open.xyz + n - base);  // only a texture has the normal map baked in
    if (seen_side() < 0.0) open.xyz = reflect(open.xyz, base);
    return open;
}

// Each sum is also known for an open sky, which cancels the error of having only so many lights.
// As in the bake, the sums are for the smooth normal, and the normal map comes back in here.
vec4 live_opening(vec3 n)
{
    ivec2 at = ivec2(gl_FragCoord.xy / screen.xy * vec2(textureSize(live_seen, 0)));
    vec4 seen = texelFetch(live_seen, at, 0);
    vec4 possible = texelFetch(live_possible, at, 0);
    if (possible.a < 1e-3) return vec4(n, 1.0);
    float ao = min(seen.a / possible.a, 1.0);
    vec3 residual = (seen.xyz - ao * possible.xyz) / possible.a;
    vec3 base = smooth_normal();
    ao = clamp(ao + AO_PER_OFFSET * dot(residual, n - base * dot(n, base)), 0.0, 1.0);
    return vec4(normalize(residual + (2.0 / 3.0 * ao + 1e-5) * n), ao);
}

void main()
{
    vec2 uv = both_uvs.xy;
    bool materials = lighting.choices.z > 0.5;
    bool live = screen.w > 0.5;
    vec3 front = shading_normal();

    Point p;
    p.albedo = base_color;
    p.roughness = material.factors.x;
    if (material.textured.x > 0.5) p.albedo *= texture(color_texture, uv).rgb;
    if (material.textured.z > 0.5) p.roughness *= dot(texture(roughness_texture, uv), material.roughness_mask);
    if (!materials) {
        p.albedo = vec3(CLAY_ALBEDO);
        p.roughness = CLAY_ROUGHNESS;
    }
    p.n = seen_side() > 0.0 ? front : reflect(front, smooth_normal());
    p.to_eye = normalize(eye.xyz - world_position * eye.w);
    vec4 open = live ? live_opening(p.n) : baked_opening(front);
    p.b = open.xyz;
    p.ao = open.a;
    p.block = 1.0 - (lighting.choices.w > 0.5 ? texture(height_texture, fract(uv)).r : p.ao);

    int occlusion = chosen_occlusion(gl_FragCoord.x / screen.x);
    vec3 light = shade(p, occlusion);
    bool has_vertex_light = !live && (occlusion != OCCLUSION_NONE || int(lighting.choices.y) == occlusion);
    if (chosen_mode() == MODE_HEMISPHERE_VERTEX && has_vertex_light) {
        light = p.albedo * (occlusion == OCCLUSION_DIRECTIONAL ? bent_light : plain_light);
    }
    color = vec4(clamp(light, 0.0, 1.0), opacity);
    // Blender has drawn this same surface, with other rounding.
    gl_FragDepth = gl_FragCoord.z - screen.z * fwidth(gl_FragCoord.z) - sign(screen.z) * 5e-7;
    if (is_hole(uv, 0.5)) discard;
}
