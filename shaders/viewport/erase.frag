// Takes back what Blender has drawn, where the preview shows nothing.
void main()
{
#ifdef CUTOUT
    if (!is_hole(uv, 0.5)) discard;
#endif
    color = background;
    gl_FragDepth = 1.0;
}
