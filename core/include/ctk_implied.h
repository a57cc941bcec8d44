// What nvcc declares in every source, and NVRTC does not. `codegen kernels` includes this first
// in a source that does not compile without it.
#pragma once
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <sys/types.h>
