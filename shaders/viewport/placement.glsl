// The instance's matrix, from a texture that holds each one as four columns.
mat4 placement()
{
    int width = textureSize(placements, 0).x;
    ivec2 at = ivec2((gl_InstanceID * 4) % width, (gl_InstanceID * 4) / width);
    return mat4(
        texelFetch(placements, at, 0),
        texelFetch(placements, at + ivec2(1, 0), 0),
        texelFetch(placements, at + ivec2(2, 0), 0),
        texelFetch(placements, at + ivec2(3, 0), 0));
}
