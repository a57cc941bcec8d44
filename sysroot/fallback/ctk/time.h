#pragma once
/* What both <time.h> and <sys/types.h> declare. */
#ifdef _WIN32
typedef long long time_t;
struct timespec { long long tv_sec; long tv_nsec; };
#else
typedef long time_t;
struct timespec { long tv_sec; long tv_nsec; };
typedef int clockid_t;
typedef void *timer_t;
#endif
typedef long clock_t;
