// A stand-in for <stddef.h> in device code, which NVRTC lacks. It has `size_t` and `NULL` built in.
#pragma once

#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif
