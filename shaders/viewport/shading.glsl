// The preview's modes, built from lighting.glsl. Reads the `lighting` block; any kind of geometry can use it.

// The sun and the sky each fill the display's range alone.
#define COMBINED_EXPOSURE 0.55

struct Point {
    vec3 albedo;
    float roughness;
    vec3 n;
    vec3 to_eye;
    vec3 b;
    float ao;
    float block;  // what attenuates direct light: 1 - ao, or 1 - height
};

int chosen_mode()
{
    return int(lighting.choices.x);
}

// `across` runs from 0 to 1 over the view, and picks the strip of a split screen.
int chosen_occlusion(float across)
{
    int occlusion = int(lighting.choices.y);
    if (occlusion != OCCLUSION_SPLIT) return occlusion;
    return across < 1.0 / 3.0 ? OCCLUSION_NONE : (across < 2.0 / 3.0 ? OCCLUSION_PLAIN : OCCLUSION_DIRECTIONAL);
}

vec3 sky_light(vec3 direction)
{
    vec3 sh[9];
    for (int i = 0; i < 9; i++) sh[i] = lighting.sh[i].rgb;
    return dirao_sh9(sh, direction);
}

vec3 hemisphere_light(vec3 direction, float ao)
{
    vec3 up = vec3(0.0, 0.0, 1.0);
    return dirao_hemisphere(lighting.ground_color.rgb, lighting.sky_color.rgb, direction, up, 1.0 - ao);
}

// The linear color that a display shows as these numbers.
vec3 as_data(vec3 values)
{
    vec3 v = max(values, vec3(0.0));
    return mix(v / 12.92, pow((v + 0.055) / 1.055, vec3(2.4)), step(0.04045, v));
}

// GGX with Kelemen's visibility, for a dielectric.
float sun_highlight(Point p, vec3 l)
{
    vec3 halfway = normalize(l + p.to_eye);
    float alpha2 = pow(max(p.roughness, 0.2), 4.0);
    float n_h = dirao_lambert(p.n, halfway);
    float l_h = max(dot(l, halfway), 0.3);
    float spread = n_h * n_h * (alpha2 - 1.0) + 1.0;
    return 0.04 * alpha2 / (4.0 * spread * spread * l_h * l_h);
}

vec3 sky_reflection(Point p)
{
    vec3 reflected = reflect(-p.to_eye, p.n);
    return sky_light(reflected) * dirao_specular_occlusion(p.n, p.b, p.ao, reflected, p.roughness);
}

vec3 combined(Point p, float attenuated, float shadowed)
{
    vec3 sun = lighting.sun_color.rgb;
    vec3 bounced = dirao_multi_bounce(p.ao, p.albedo);
    vec3 ambient = mix(sky_light(p.b), hemisphere_light(p.b, 1.0), lighting.sky_color.w);
    // Both stand for the same shadow, so the deeper one counts.
    float direct = min(attenuated, shadowed);
    float factor = lighting.sun_color.w;
    vec3 diffuse = dirao_ambient_term(p.albedo, sun, 0.0, factor) * bounced
        + p.albedo * ((1.0 - factor) * direct * sun + ambient * bounced);
    float grazing = pow(1.0 - dirao_lambert(p.n, p.to_eye), 5.0);
    float fresnel = mix(0.04, max(1.0 - p.roughness, 0.04), grazing);
    return diffuse + fresnel * sky_reflection(p) + sun * direct * sun_highlight(p, lighting.sun_direction.xyz);
}

// Linear light.
vec3 shade(Point p, int occlusion)
{
    if (occlusion != OCCLUSION_DIRECTIONAL) p.b = p.n;
    if (occlusion == OCCLUSION_NONE) {
        p.ao = 1.0;
        p.block = 0.0;
    }
    vec3 l = lighting.sun_direction.xyz;
    vec3 sun = lighting.sun_color.rgb;
    float factor = lighting.sun_color.w;
    float lit = dirao_lambert(p.n, l);
    float attenuated = dirao_attenuated_light(lit, p.block, lighting.ground_color.w);
    float shadowed = lit * dirao_cone_shadow(p.n, p.b, p.ao, l, lighting.sun_direction.w);

    int mode = chosen_mode();
    if (mode == MODE_COMBINED) return COMBINED_EXPOSURE * combined(p, attenuated, shadowed);
    if (mode == MODE_AMBIENT_TERM) return dirao_ambient_term(p.albedo, sun, lit, factor);
    if (mode == MODE_DIRECTIONAL_AMBIENT) return p.albedo * dirao_directional_ambient(sky_light(p.b), p.ao);
    if (mode == MODE_MULTI_BOUNCE) return p.albedo * sky_light(p.b) * dirao_multi_bounce(p.ao, p.albedo);
    if (mode == MODE_ATTENUATED) return dirao_ambient_term(p.albedo, sun, attenuated, factor);
    if (mode == MODE_CONE_SHADOW) return dirao_ambient_term(p.albedo, sun, shadowed, factor);
    if (mode == MODE_SPECULAR_OCCLUSION) return sky_reflection(p);
    if (mode == MODE_AO) return as_data(vec3(p.ao));
    if (mode == MODE_BENT_NORMAL) return as_data(p.b * 0.5 + 0.5);
    if (mode == MODE_POSITIVE) return as_data(dirao_sky_pass(p.b, p.ao, 1.0));
    if (mode == MODE_NEGATIVE) return as_data(dirao_sky_pass(p.b, p.ao, -1.0));
    return p.albedo * hemisphere_light(p.b, p.ao);
}
