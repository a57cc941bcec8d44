#pragma once
#include <cuda_fp16.h>

/// The threads in a block of every kernel that reduces.
constexpr int THREADS = 256;

/// Combines one value from each thread of the block, and gives every thread the result.
template <class T, class Combine> __device__ T reduce(T value, Combine combine) {
    __shared__ T values[THREADS];
    __syncthreads();
    values[threadIdx.x] = value;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
        }
    }
    __syncthreads();
    return values[0];
}

__device__ inline float sum(float value) {
    return reduce(value, [](float a, float b) { return a + b; });
}
