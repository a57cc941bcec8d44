// What NVRTC has built in, as far as a declaration needs it, so that clang reads CUDA as plain C++.
// The parser defines CTK_ARCH, CTK_MAJOR, CTK_MINOR and CTK_POINTER_SIZED, and for an architecture
// with a suffix, CTK_FAMILY or CTK_SPECIFIC. CTK_SURVEY marks the one parse that reads bodies.

#undef __clang__
#undef __GNUC__
#undef __GNUG__
#undef __linux__
#undef __linux
#undef __unix__
#undef __x86_64__
#undef __SIZEOF_INT128__

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ CTK_MAJOR
#define __CUDACC_VER_MINOR__ CTK_MINOR
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION (CTK_MAJOR * 1000 + CTK_MINOR * 10)
#define __CUDART_API_VERSION CUDART_VERSION
#define __CUDA_ARCH__ CTK_ARCH
#define __CUDA_ARCH_LIST__ CTK_ARCH
#ifdef CTK_FAMILY
#define __CUDA_ARCH_FAMILY_SPECIFIC__ CTK_ARCH
#endif
#ifdef CTK_SPECIFIC
#define __CUDA_ARCH_SPECIFIC__ CTK_ARCH
#if CTK_ARCH == 900
#define __CUDA_ARCH_FEAT_SM90_ALL 1
#elif CTK_ARCH == 1000
#define __CUDA_ARCH_FEAT_SM100_ALL 1
#elif CTK_ARCH == 1030
#define __CUDA_ARCH_FEAT_SM103_ALL 1
#elif CTK_ARCH == 1100
#define __CUDA_ARCH_FEAT_SM110_ALL 1
#elif CTK_ARCH == 1200
#define __CUDA_ARCH_FEAT_SM120_ALL 1
#endif
#endif

// The guards of the toolkit's headers that this file stands for.
#define __CUDA_RUNTIME_H__
#define __HOST_DEFINES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __DRIVER_TYPES_H__
// These hold only bodies, and would take most of the time.
#define __CUDA_FP16_HPP__
#define __CUDA_BF16_HPP__
// With these, clang would weigh hundreds of built-in operators for each sum of two halves.
#ifdef CTK_SURVEY
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CUDA_NO_FP8_CONVERSIONS__
#define __CUDA_NO_FP8_CONVERSION_OPERATORS__
#endif

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __forceinline__ inline
#define __inline_hint__ inline
#define __noinline__ __attribute__(())
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __block_size__(...)
#define __maxnreg__(...)
#define __local_maxnreg__(...)
#define __grid_constant__
#define __nv_pure__
#define __device_builtin__
#define __cudart_builtin__
#define __NV_TL_BUILTIN__
#define CUDARTAPI
#define NULL 0
#define assert(...) ((void)0)

// The parser writes this over the `template` of an explicit instantiation, which libclang hides.
#define CTK_SHOW template <>

typedef unsigned CTK_POINTER_SIZED size_t;
typedef CTK_POINTER_SIZED ptrdiff_t;
typedef long clock_t;
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#define CTK_FOUR(name, T, bytes) struct alignas(bytes) name { T x, y, z, w; };
#define CTK_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    CTK_FOUR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#define CTK_WIDE_VECTORS(name, T) \
    CTK_VECTORS(name, T) CTK_FOUR(name##4_16a, T, 16) CTK_FOUR(name##4_32a, T, 32)

CTK_VECTORS(char, signed char)
CTK_VECTORS(uchar, unsigned char)
CTK_VECTORS(short, short)
CTK_VECTORS(ushort, unsigned short)
CTK_VECTORS(int, int)
CTK_VECTORS(uint, unsigned int)
CTK_VECTORS(float, float)
CTK_WIDE_VECTORS(long, long)
CTK_WIDE_VECTORS(ulong, unsigned long)
CTK_WIDE_VECTORS(longlong, long long)
CTK_WIDE_VECTORS(ulonglong, unsigned long long)
CTK_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned int x, y, z;
    constexpr dim3(unsigned int a = 1, unsigned int b = 1, unsigned int c = 1) : x(a), y(b), z(c) {}
};
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

namespace std {}
