// What live occlusion needs to know of each pixel.
void main()
{
    vec3 face = normalize(cross(normalize(dFdx(world_position)), normalize(dFdy(world_position))));
    if (dot(face, eye.xyz - world_position * eye.w) < 0.0) face = -face;
    point = vec4(world_position, group);
    point_normal = vec4(smooth_normal() * seen_side(), 0.0);
    point_face = vec4(face, 0.0);
    if (is_hole(both_uvs.xy, 0.5)) discard;
}
