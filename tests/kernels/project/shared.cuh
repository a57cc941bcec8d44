#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define BLOCK 64

/// A line through the origin, moved up by `offset`.
struct Line {
    float slope;
    double offset;
};

/// Sets every element.
template <class T> __global__ void fill(T *x, T value) { x[threadIdx.x] = value; }
