// Meets the view ray with the sphere. `offset` is in radii; `opening` holds the bent normal and colour factor.

const float ROUGHNESS = 0.45;
const float BEND = 2.0;  // so that a buried particle takes its light mostly from its opening

void main()
{
    Point p;
    p.to_eye = normalize(eye.xyz - (sphere.xyz + offset * sphere.w) * eye.w);
    vec3 nearest = offset - dot(offset, p.to_eye) * p.to_eye;
    float height2 = 1.0 - dot(nearest, nearest);
    if (height2 < 0.0) discard;

    p.n = nearest + sqrt(height2) * p.to_eye;
    p.albedo = albedo;
    p.roughness = ROUGHNESS;
    p.ao = opening.w;
    p.block = 1.0 - p.ao;
    p.b = normalize(p.n * 1.001 + BEND * p.block * opening.xyz);
    color = vec4(clamp(shade(p, chosen_occlusion(gl_FragCoord.x / view_width)), 0.0, 1.0), 1.0);

    vec4 clip = view_projection * vec4(sphere.xyz + (p.n + depth_bias * p.to_eye) * sphere.w, 1.0);
    gl_FragDepth = clip.z / clip.w * 0.5 + 0.5;
}
