// A stand-in for <sys/types.h> in device code, which NVRTC lacks.
#pragma once
#include <stdint.h>

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef ptrdiff_t ssize_t;
