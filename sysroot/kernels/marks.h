// Makes CUDA's qualifiers visible to the parser, which reads CUDA as plain C++.

#define __global__ __attribute__((annotate("ctk kernel")))
#define __device__ __attribute__((annotate("ctk device")))
#define __host__ __attribute__((annotate("ctk host")))
#define __constant__ __device__
#define __managed__ __device__
#define __shared__ __device__ __attribute__((annotate("ctk shared")))

// The types that Rust has already.
struct __attribute__((annotate("ctk rust half::f16"))) __half;
struct __attribute__((annotate("ctk rust half::bf16"))) __nv_bfloat16;
