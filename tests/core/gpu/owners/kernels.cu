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

#if __CUDA_ARCH__ >= 900
// The second kernel may start as soon as the first has begun, and must then wait for its result.
KERNEL early_trigger(int milliseconds, int *x, int *has_started) {
    asm volatile("griddepcontrol.launch_dependents;");
    sleep(milliseconds);
    *x = 1 + *(volatile int *)has_started;
}
KERNEL dependent(int *x, int *has_started) {
    *(volatile int *)has_started = 1;
    __threadfence();
    asm volatile("griddepcontrol.wait;" ::: "memory");
    *(volatile int *)x *= 10;
}

// Moves the tile of 4 by 2 at (4, 1) of one tensor to (0, 0) of another, through shared memory.
struct alignas(64) TensorMap { char opaque[128]; };
KERNEL move_tile(const __grid_constant__ TensorMap from, const __grid_constant__ TensorMap to) {
    __shared__ alignas(128) int tile[8];
    __shared__ uint64_t arrived;
    uint32_t tile_at = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived), done = 0;
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32;" :: "r"(barrier) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
                 :: "r"(tile_at), "l"(&from), "r"(barrier), "r"(4), "r"(1) : "memory");
    while (!done)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %2}], [%1];"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" :: "l"(&to), "r"(tile_at), "r"(0) : "memory");
}
#endif
