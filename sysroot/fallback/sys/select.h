#pragma once
#include <sys/types.h>
struct timeval { long tv_sec; long tv_usec; };
#ifndef _WIN32
typedef struct { long opaque[16]; } fd_set;
#endif
