// A stand-in for <string.h> in device code, which NVRTC lacks. It has the functions built in.
#pragma once
#include <stddef.h>
