// Kernels that take every kind of parameter. programs/cases.rs gives the CPU's results.

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cstdio>

#include "shapes.cuh"

constexpr float DAMPING = 0.5f;
constexpr Mode DEFAULT_MODE = Mode::Multiply;

__device__ inline size_t index() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Widens each number.
///
/// \param out gets thirteen of them
extern "C" __global__ void scalars(bool a, char b, uint8_t c, short d, uint16_t e, int f, unsigned g,
                                   int64_t h, uint64_t i, size_t j, ptrdiff_t k, float l, double m,
                                   double *out) {
    double all[] = {double(a), double(b), double(c), double(d), double(e), double(f), double(g),
                    double(h), double(i), double(j), double(k), double(l), m};
    for (int at = 0; at < 13; at++) out[at] = all[at];
}

__global__ void enums(Mode mode, Side side, const Mode *modes, int *out) {
    out[0] = int(mode) * side;
    out[1] = int(modes[1]);
}

__global__ void vectors(char3 a, float4 b, double2 c, dim3 d, const int2 *e, float4 *out) {
    *out = make_float4(a.z + b.x, b.w + c.y, d.y, e[1].y);
}

extern "C" __global__ void small_floats(__half a, __nv_bfloat16 b, __nv_fp8_e4m3 c, __half2 d,
                                        const __nv_fp8_e5m2 *e, __nv_bfloat16 *out) {
    out[0] = __float2bfloat16(__half2float(a) + __bfloat162float(b) + float(c));
    out[1] = __float2bfloat16(__high2float(d) + float(e[1]));
}

/// Copies bytes between any two kinds of memory.
extern "C" __global__ void copy(const void *__restrict__ from, void *__restrict__ to, size_t bytes) {
    if (index() < bytes) ((char *)to)[index()] = ((const char *)from)[index()];
}

__global__ void gather(const float *const *rows, const float table[][2], float *out, size_t count) {
    if (index() < count) out[index()] = rows[index()][1] + (table ? table[index()][1] : 0);
}

namespace physics {
/// Gives each living particle the velocity and the weights of `push`.
__global__ void __launch_bounds__(256) step(const __grid_constant__ Particle push, Particle *all, int n) {
    if (index() >= n || !all[index()].alive) return;
    Particle &it = all[index()];
    it.velocity.z = DAMPING * push.velocity.z;
    it.mass = push.mode == Mode::Add ? it.mass + push.mass : it.mass * push.mass;
    it.range.high = push.range.low;
    it.weights[WEIGHTS - 1] += push.weights[WEIGHTS - 1];
}
} // namespace physics

__global__ void records(Span span, const Node *list, Tagged tagged, Packed packed,
                        const Pair<short> *pairs, double *out) {
    out[0] = span.data[span.length - 1];
    out[1] = list->value + list->next->value;
    out[2] = tagged.is_real ? tagged.real : tagged.whole;
    out[3] = packed.tag + packed.count;
    out[4] = pairs[1].second;
}

extern "C" __global__ void tensor_map(char, const __grid_constant__ CUtensorMap map, uint64_t *out) {
    *out = map.opaque[0] + map.opaque[15];
}

__global__ void scale(float *x, float by) { x[index()] *= by; }
__global__ void scale(int *x, int by) { x[index()] *= by; }

/// Adds up the first `N` elements.
template <class T, int N> __global__ void sum(const T *x, T *total) {
    for (int at = 0; at < N; at++) *total += x[at];
}
template __global__ void sum<int, 2>(const int *, int *);

#define FILL(T) \
    extern "C" __global__ void fill_##T(T *out, T value) { out[index()] = value; }
FILL(int)
FILL(double)

static __global__ void load(int *type, int stream, int config) { *type = stream - config; }

__global__ void many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l,
                     int m, int n, int o, int p, int q, int *out) {
    *out = a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + 100 * p + 1000 * q;
}

extern "C" __global__ void nothing() {}

#if __CUDA_ARCH__ >= 800
extern "C" __global__ void recent(int *out) { *out = __CUDA_ARCH__; }
#else
extern "C" __global__ void ancient(int *out) { *out = 0; }
#endif

#ifndef __CUDACC_RTC__
#include <vector>

static void report(const std::vector<int> &values) {
    std::printf("%d }\n", values[0]);
}

int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    load<<<1, 1>>>(out, 3, 2);
    cudaDeviceSynchronize();
    report({*out});
}
#endif
