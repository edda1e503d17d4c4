// A seven-point Laplacian on the interior of a cube.
__global__ void laplacian(const float *u, float *out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x == 0 || y == 0 || z == 0 || x == side - 1 || y == side - 1 || z == side - 1)
    return;
  int at = (z * side + y) * side + x;
  float centre = u[at];
  float alongX = u[at - 1] + u[at + 1];
  float alongY = u[at - side] + u[at + side];
  float alongZ = u[at - side * side] + u[at + side * side];
  out[at] = alongX + alongY + alongZ - 6 * centre;
}

void launch(void *a, void *b, void *c, int n) {
  int side = n / 16;
  dim3 block(4, 4, 8);
  dim3 grid(side / block.x, side / block.y, side / block.z);
  laplacian<<<grid, block>>>((float *)a, (float *)b, side);
}
