// `threshold` differs for each light, so a half-transparent face stops half of them.
// Each triangle shuffles it, or the layers of a shell or of hair would all stop the same half.
void main()
{
#ifdef CUTOUT
    if (is_hole(uv, fract(threshold * shuffle))) discard;
#endif
#ifdef IGNORE_BACKFACES
    // A face that is turned to the light shows its back to what lies in its shadow.
    if (gl_FrontFacing == (handedness > 0.0)) discard;
#endif
}
