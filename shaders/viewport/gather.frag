// Adds a few lights to each pixel's sums: direction in xyz, cosine weight in w.

// Where a point lies in a light's depth map, from 0 to 1.
vec3 in_map(int tile, vec3 p)
{
    return (lights.matrices[tile] * vec4(p, 1.0)).xyz * 0.5 + 0.5;
}

bool reaches(int light, vec3 p, vec3 face)
{
    // A light's first map is a close-up, if there is a second.
    int tile = int(lights.counts.y) * light;
    vec2 off_centre = abs(in_map(tile, p).xy - 0.5);
    if (lights.counts.y > 1.5 && max(off_centre.x, off_centre.y) > 0.49) tile += 1;

    mat4 matrix = lights.matrices[tile];
    vec3 right = vec3(matrix[0].x, matrix[1].x, matrix[2].x);
    vec3 up = vec3(matrix[0].y, matrix[1].y, matrix[2].y);
    vec3 away = vec3(matrix[0].z, matrix[1].z, matrix[2].z);
    vec2 texel_size = 2.0 / (vec2(length(right), length(up)) * float(MAP_SIZE));
    vec3 at = in_map(tile, p + face * (LIFT * length(texel_size)));
    vec2 texel = clamp(floor(at.xy * float(MAP_SIZE)), 0.0, float(MAP_SIZE - 1));

    // Compare with the depth that this face's plane has at the texel's centre, so that no face shades itself.
    vec2 shift = (texel + 0.5 - at.xy * float(MAP_SIZE)) * texel_size;
    float rise = shift.x * dot(face, normalize(right)) + shift.y * dot(face, normalize(up));
    float depth = at.z - 0.5 * length(away) * rise / dot(face, normalize(away));
    ivec2 corner = ivec2(tile % TILES_ACROSS, tile / TILES_ACROSS) * MAP_SIZE;
    return texelFetch(depth_maps, corner + ivec2(texel), 0).r >= depth - 1e-6;
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 point = texelFetch(points, pixel, 0);
    if (point.w != lights.counts.z) discard;
    vec3 n = texelFetch(normals, pixel, 0).xyz;
    vec3 face = texelFetch(faces, pixel, 0).xyz;
    bool over_ground = point.z >= lights.counts.w;

    seen = vec4(0.0);
    possible = vec4(0.0);
    for (int light = 0; light < int(lights.counts.x); light++) {
        vec3 l = lights.directions[light].xyz;
        if (dot(face, l) < 1e-3) continue;  // as in the bake, a ray below its own face does not count
        vec4 share = vec4(l, 1.0) * dirao_lambert(n, l);
        possible += share;
        if (!(over_ground && l.z < 0.0) && reaches(light, point.xyz, face)) seen += share;
    }
}
