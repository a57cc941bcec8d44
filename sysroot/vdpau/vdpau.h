#pragma once
#include <stdint.h>
typedef uint32_t VdpDevice;
typedef uint32_t VdpVideoSurface;
typedef uint32_t VdpOutputSurface;
/* The real result is an enum with no negative value, which is passed like this. */
typedef unsigned int VdpGetProcAddress(VdpDevice device, uint32_t id, void **function);
