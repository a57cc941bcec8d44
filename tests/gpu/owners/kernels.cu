// The kernels of ctk-core's cases. Those that sleep give a missing wait the time to show.
#include <cmath>
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <stdint.h>

#define KERNEL extern "C" __global__ void
#define EACH(i, n) int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n)

__device__ void sleep(int milliseconds) {
    for (int i = 0; i < milliseconds * 10; i++) __nanosleep(100000);
}

KERNEL add(int amount, const int *from, int *to, int n) { EACH(i, n) to[i] = from[i] + amount; }
KERNEL increment(int *x, int n) { EACH(i, n) x[i]++; }
KERNEL slow_copy(int milliseconds, const int *from, int *to, int n) {
    sleep(milliseconds);
    EACH(i, n) to[i] = from[i];
}
KERNEL root(__half *x, int n) { EACH(i, n) x[i] = __float2half(std::sqrt(__half2float(x[i]))); }
KERNEL fault(int *x) { *x = 1; }

// Thread 0 reads what the block's last thread wrote at the far end.
KERNEL far_shared(int words, int *out) {
    extern __shared__ int shared[];
    if (threadIdx.x == blockDim.x - 1) shared[words - 1] = words;
    __syncthreads();
    if (threadIdx.x == 0) *out = shared[words - 1];
}

KERNEL __launch_bounds__(64) bounded(int *x, int n) { EACH(i, n) x[i] = blockDim.x; }

KERNEL cluster_size(int *out) { out[blockIdx.x] = cooperative_groups::this_cluster().num_blocks(); }
KERNEL __cluster_dims__(4) fixed_clusters(int *x, int n) {
    EACH(i, n) x[i] = cooperative_groups::this_cluster().num_blocks();
}

// Each block sees what all the others wrote.
KERNEL count_blocks(int *count, int *seen) {
    if (threadIdx.x == 0) atomicAdd(count, 1);
    cooperative_groups::this_grid().sync();
    seen[blockIdx.x] = *count;
}

namespace tables { __constant__ int weights[3] = {1, 2, 3}; }
__device__ int total;
KERNEL weigh(int milliseconds) {
    sleep(milliseconds);
    total = tables::weights[0] + tables::weights[1] + tables::weights[2];
}

struct Span { const float *start; uint32_t count; float scale; };
template <int Extra> __global__ void sum(Span span, float *out) {
    *out = Extra;
    for (uint32_t i = 0; i < span.count; i++) *out += span.scale * span.start[i];
}
