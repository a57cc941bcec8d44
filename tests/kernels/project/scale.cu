#include "shared.cuh"

namespace cfg {
/// What `scale` multiplies by, beside its argument.
__constant__ float gain = 1;
}
__device__ int calls[2];

struct Local { int count; };

/// Multiplies each element.
template <class T> __global__ void scale(T *x, T a) {
    x[threadIdx.x] = float(x[threadIdx.x]) * float(a) * cfg::gain;
    if (threadIdx.x == 0) calls[1]++;
}
template __global__ void scale(float *, float);
template __global__ void scale(__half *, __half);
template __global__ void scale(__nv_bfloat16 *, __nv_bfloat16);
template __global__ void fill(float *, float);
template __global__ void fill(__half *, __half);

__global__ void apply(Line line, float *x) { x[threadIdx.x] = line.slope * x[threadIdx.x] + line.offset; }
static __global__ void mark(Local local, int *x) { *x = local.count; }
