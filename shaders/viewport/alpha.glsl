// Cutouts. Uses the `material` block.

// `threshold` serves a material that blends, and so has no cutoff of its own.
bool is_hole(vec2 uv, float threshold)
{
    float alpha = material.base_color.a;
    if (material.textured.y > 0.5) alpha *= dot(textureLod(alpha_texture, uv, 0.0), material.alpha_mask);
    return alpha < (material.factors.z > 0.0 ? material.factors.z : threshold);
}
