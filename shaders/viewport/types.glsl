// Uniform blocks. Python packs them in this order, as floats; switches are 0 or 1.

struct Lighting {
    vec4 sh[9];
    vec4 sun_direction;  // w: angular radius
    vec4 sun_color;      // w: the ambient term's factor
    vec4 sky_color;      // w: the hemisphere's share of the combined ambient light
    vec4 ground_color;   // w: strength of the attenuation
    vec4 choices;        // MODE_*, OCCLUSION_*, use materials, use the height map
};

struct MaterialBlock {
    mat4 decoding;     // from the map's axes to Blender's
    vec4 base_color;   // w: alpha
    vec4 map;          // MAP_*, SPACE_*, whether it repeats
    vec4 factors;      // roughness, normal map strength, alpha cutoff or 0
    vec4 textured;     // base color, alpha, roughness, normal
    vec4 alpha_mask;   // picks the channel of its texture
    vec4 roughness_mask;
};

struct Lights {
    mat4 matrices[8];
    vec4 directions[8];
    vec4 counts;  // lights, maps for each, the group of pixels that they are for, the ground's height
};
