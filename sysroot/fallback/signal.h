#pragma once
typedef int sig_atomic_t;
#define SIGINT 2
#define SIGILL 4
#define SIGFPE 8
#define SIGSEGV 11
#define SIGTERM 15
#ifdef _WIN32
#define SIGABRT 22
#else
#include <sys/types.h>
typedef struct { unsigned long opaque[16]; } sigset_t;
#define SIGABRT 6
#endif
