void main()
{
    mat4 matrix = placement();
    handedness = dot(cross(matrix[0].xyz, matrix[1].xyz), matrix[2].xyz) < 0.0 ? -1.0 : 1.0;
#ifdef CUTOUT
    uv = uvs.xy;
#endif
    gl_Position = view_projection * (matrix * vec4(position, 1.0));
}
