// The suite's kernels. NVRTC compiles this file for the device at hand.

extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaf(a, x[i], y[i]);
}

// Padding follows `tag` and `offsets`.
struct Stamp {
    unsigned char tag;
    float4 weights;
    short offsets[3];
    double scale;
};

struct Record {
    uint3 block, thread;
    unsigned cluster_rank;
    float value;
};

// Each thread records where it is, and a value that depends on every field of the argument.
extern "C" __global__ void record(Stamp stamp, Record *out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned rank = 0;
#if __CUDA_ARCH__ >= 900
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
#endif
    float weights[] = {stamp.weights.x, stamp.weights.y, stamp.weights.z, stamp.weights.w};
    double value = stamp.scale * i + stamp.tag + stamp.offsets[i % 3] + weights[i % 4];
    out[i] = {blockIdx, threadIdx, rank, (float)value};
}

// Samples halfway between each texel and the one to its left.
extern "C" __global__ void sample(cudaTextureObject_t texture, float *out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = tex2D<float>(texture, threadIdx.x, blockIdx.x + 0.5f);
}

#if __CUDA_ARCH__ >= 900
struct alignas(64) TensorMap {
    unsigned long long opaque[16];
};

// One thread fetches the 16 by 8 box at (x, y) through the tensor map.
extern "C" __global__ void fetch_box(const __grid_constant__ TensorMap map, int x, int y, unsigned *out) {
    __shared__ alignas(128) unsigned box[8 * 16];
    __shared__ unsigned long long arrivals;
    unsigned target = __cvta_generic_to_shared(box), barrier = __cvta_generic_to_shared(&arrivals);
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 ::"r"(barrier), "r"((unsigned)sizeof box) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(target), "l"(&map), "r"(x), "r"(y), "r"(barrier) : "memory");
    // Bounded, so that a wrong map fails the test instead of hanging the device.
    unsigned done = 0;
    for (int tries = 0; tries < 100000 && !done; tries++) {
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
    }
    for (int i = 0; done && i < 8 * 16; i++) out[i] = box[i];
}
#endif
