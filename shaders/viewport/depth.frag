// `threshold` differs for each light, so a half-transparent face stops half of them.
// The far side of a shell gets another, or both sides would stop the same half.
void main()
{
#ifdef CUTOUT
    if (is_hole(uv, gl_FrontFacing ? threshold : fract(threshold * 11.0))) discard;
#endif
#ifdef IGNORE_BACKFACES
    // A face that is turned to the light shows its back to what lies in its shadow.
    if (gl_FrontFacing == (handedness > 0.0)) discard;
#endif
}
