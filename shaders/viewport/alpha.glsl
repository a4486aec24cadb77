// Cutouts. Uses the `look` block.

// `threshold` serves a material that blends, and so has no cutoff of its own.
bool is_hole(vec2 uv, float threshold)
{
    float alpha = look.base_color.a;
    if (look.textured.y > 0.5) alpha *= dot(textureLod(alpha_texture, uv, 0.0), look.alpha_mask);
    return alpha < (look.finish.z > 0.0 ? look.finish.z : threshold);
}
