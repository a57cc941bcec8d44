#include "reduce.cuh"

/// Stores `k` and `v` in the cache at `*position`, and attends from there to every cached position.
///
/// Each block is one head of `size` elements, and needs a `float` of shared memory for each position.
template <class T>
__global__ void attend(const T *q, const T *k, const T *v, T *keys, T *values, const int *position, T *out, int size) {
    extern __shared__ float weights[];
    __shared__ float parts[THREADS];
    int last = *position, width = gridDim.x * size, head = blockIdx.x * size;
    for (int i = head + threadIdx.x; i < head + size; i += THREADS) {
        keys[size_t(last) * width + i] = k[i];
        values[size_t(last) * width + i] = v[i];
    }
    __syncthreads();

    float highest = -INFINITY, total = 0;
    for (int at = threadIdx.x; at <= last; at += THREADS) {
        float dot = 0;
        for (int i = head; i < head + size; i++) dot += float(q[i]) * float(keys[size_t(at) * width + i]);
        weights[at] = dot * rsqrtf(size);
        highest = fmaxf(highest, weights[at]);
    }
    highest = reduce(highest, [](float a, float b) { return fmaxf(a, b); });
    for (int at = threadIdx.x; at <= last; at += THREADS) total += weights[at] = expf(weights[at] - highest);
    total = sum(total);

    // Several groups of `size` threads share the positions.
    int groups = THREADS / size, group = threadIdx.x / size, i = head + threadIdx.x % size;
    float part = 0;
    for (int at = group; group < groups && at <= last; at += groups) {
        part += weights[at] * float(values[size_t(at) * width + i]);
    }
    parts[threadIdx.x] = part;
    __syncthreads();
    if (group == 0) {
        for (int other = 1; other < groups; other++) part += parts[other * size + threadIdx.x];
        out[i] = part / total;
    }
}
