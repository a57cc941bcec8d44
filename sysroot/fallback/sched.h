#pragma once
#include <sys/types.h>
#include <time.h>
#ifndef _WIN32
typedef struct { unsigned long opaque[16]; } cpu_set_t;
struct sched_param { int sched_priority; };
#endif
