// Adds a few lights to each pixel's sums: direction in xyz, cosine weight in w.

// In texels of a depth map.
#define LIFT 0.06
#define CREASE_DEPTH 6.0
// As a share of a point's distance from the origin.
#define ROUNDING 2e-7

// Where a point lies in a light's depth map, from 0 to 1.
vec3 in_map(int tile, vec3 p)
{
    return (lights.matrices[tile] * vec4(p, 1.0)).xyz * 0.5 + 0.5;
}

float depth_at(ivec2 texel)
{
    return texelFetch(depth_maps, texel, 0).r;
}

bool reaches(int light, vec3 p, vec3 face)
{
    // A light's first map is a close-up, if there is a second.
    int tile = int(lights.counts.y) * light;
    vec2 off_centre = abs(in_map(tile, p).xy - 0.5);
    if (lights.counts.y > 1.5 && max(off_centre.x, off_centre.y) > 0.49) tile += 1;

    int size = textureSize(depth_maps, 0).x / TILES_ACROSS;
    mat4 matrix = lights.matrices[tile];
    vec3 right = vec3(matrix[0].x, matrix[1].x, matrix[2].x);
    vec3 up = vec3(matrix[0].y, matrix[1].y, matrix[2].y);
    vec3 away = vec3(matrix[0].z, matrix[1].z, matrix[2].z);
    vec2 texel_size = 2.0 / (vec2(length(right), length(up)) * float(size));
    float texel_width = max(texel_size.x, texel_size.y);
    vec3 at = in_map(tile, p + face * (LIFT * texel_width + ROUNDING * length(p)));
    vec2 within = clamp(floor(at.xy * float(size)), 1.0, float(size - 2));
    vec2 to_centre = within + 0.5 - at.xy * float(size);
    ivec2 texel = ivec2(tile % TILES_ACROSS, tile / TILES_ACROSS) * size + ivec2(within);
    float nearest = depth_at(texel);
    float depth = at.z - 1e-6;

    // The map knows only the texel's centre. Carry this face's plane there, so that no face shades itself.
    float rise = dot(to_centre * texel_size, vec2(dot(face, normalize(right)), dot(face, normalize(up))));
    if (nearest >= depth - 0.5 * length(away) * rise / dot(face, normalize(away))) return true;
    if (depth - nearest > 0.5 * length(away) * CREASE_DEPTH * texel_width) return false;

    // In a crease the centre may lie on the other face, whose plane, carried here, passes behind the point.
    ivec2 onward = ivec2(sign(to_centre));
    vec2 beyond = vec2(depth_at(texel + ivec2(onward.x, 0)), depth_at(texel + ivec2(0, onward.y)));
    return nearest + dot(abs(to_centre), nearest - beyond) >= depth;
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
