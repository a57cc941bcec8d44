static __device__ float twice(float x) { return 2 * x; }
namespace v1 { namespace { template <float (*F)(float)> __global__ void map(float *x) { *x = F(*x); } } }
void run(float *x) { v1::map<twice><<<1, 1>>>(x); }
