#include "shared.cuh"

struct Local { short low, high; };

#define SHIFT(T, NAME) \
    extern "C" __global__ void shift_##NAME(const T *x, T *y, float by) { y[threadIdx.x] = float(x[threadIdx.x]) + by; }
SHIFT(float, f32)
SHIFT(__half, f16)
SHIFT(double, f64)

template __global__ void fill(float *, float);
template __global__ void fill(double *, double);

__global__ void slope(const Line *line, float *x) { *x = line->slope; }
static __global__ void mark(Local local, int *x) { *x = local.high; }
