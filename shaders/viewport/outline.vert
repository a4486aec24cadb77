void main()
{
    mat4 matrix = placement();
    handedness = dot(cross(matrix[0].xyz, matrix[1].xyz), matrix[2].xyz) < 0.0 ? -1.0 : 1.0;
    vec4 world = matrix * vec4(position, 1.0);
#ifdef CUTOUT
    uv = uvs.xy;
    uvec3 bits = floatBitsToUint(world.xyz);
    bits ^= bits >> 15u;
    shuffle = float(1u + ((bits.x * 2654435761u + bits.y * 2246822519u + bits.z * 3266489917u) >> 28u));
#endif
    gl_Position = view_projection * world;
}
