#pragma once
#include <stddef.h>
/* Each C library has its own tag for it, and only pointers to it are passed. */
typedef struct FILE FILE;
