#pragma once
#include <time.h>
#define thread_local _Thread_local
typedef int (*thrd_start_t)(void *);
typedef void (*tss_dtor_t)(void *);
#ifndef _WIN32
typedef unsigned long thrd_t;
typedef unsigned int tss_t;
typedef struct { int opaque[1]; } once_flag;
typedef struct { long opaque[6]; } cnd_t;
#ifdef __aarch64__
typedef struct { long opaque[6]; } mtx_t;
#else
typedef struct { long opaque[5]; } mtx_t;
#endif
#endif
