#pragma once
#include <sched.h>
#ifndef _WIN32
typedef unsigned int pthread_key_t;
typedef int pthread_once_t;
typedef int pthread_spinlock_t;
typedef struct { long opaque[6]; } pthread_cond_t;
typedef struct { long opaque[7]; } pthread_rwlock_t;
typedef struct { long opaque[4]; } pthread_barrier_t;
#ifdef __aarch64__
typedef struct { long opaque[6]; } pthread_mutex_t;
typedef struct { long opaque[8]; } pthread_attr_t;
typedef struct { int opaque[2]; } pthread_mutexattr_t;
typedef struct { int opaque[2]; } pthread_condattr_t;
#else
typedef struct { long opaque[5]; } pthread_mutex_t;
typedef struct { long opaque[7]; } pthread_attr_t;
typedef struct { int opaque[1]; } pthread_mutexattr_t;
typedef struct { int opaque[1]; } pthread_condattr_t;
#endif
#endif
