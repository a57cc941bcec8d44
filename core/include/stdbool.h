// A stand-in for <stdbool.h> in device code, which NVRTC lacks. C++ has `bool`.
#pragma once
