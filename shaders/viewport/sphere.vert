// One square for each particle, facing the eye and just large enough to hold its sphere's outline.

const float SWELL = 1.03;  // to cover the facets that Blender draws for the same particle

vec4 particle_texel(int index)
{
    int per_row = textureSize(particles, 0).x / 3;
    return texelFetch(particles, ivec2(gl_InstanceID % per_row * 3 + index, gl_InstanceID / per_row), 0);
}

void main()
{
    mat4 model;
    for (int i = 0; i < 4; i++) model[i] = texelFetch(placement, ivec2(i, 0), 0);
    mat3 turn = mat3(model[0].xyz, model[1].xyz, model[2].xyz);
    float scale = sqrt((dot(turn[0], turn[0]) + dot(turn[1], turn[1]) + dot(turn[2], turn[2])) / 3.0);
    vec4 placed = particle_texel(0);
    sphere = vec4((model * vec4(placed.xyz, 1.0)).xyz, placed.w * scale * SWELL);
    albedo = particle_texel(1).rgb;
    opening = particle_texel(2);
    opening.xyz = turn * opening.xyz / scale;

    vec3 to_eye = eye.xyz - sphere.xyz * eye.w;
    float sine = eye.w * sphere.w / length(to_eye);
    vec3 back = normalize(to_eye);
    vec3 right = normalize(cross(abs(back.z) < 0.9 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0), back));
    float reach = sine < 0.99 ? inversesqrt(1.0 - sine * sine) : 0.0;  // nothing, from inside it
    offset = (corner.x * right + corner.y * cross(back, right)) * reach;
    gl_Position = view_projection * vec4(sphere.xyz + offset * sphere.w, 1.0);
}
