#pragma once
#include <stddef.h>
/* Each C library has its own tag for it, and only pointers to it are passed. */
typedef struct FILE FILE;
#ifdef _WIN32
typedef long long fpos_t;
#define BUFSIZ 512
#define FILENAME_MAX 260
#else
typedef struct { long opaque[2]; } fpos_t;
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#endif
#define EOF (-1)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#ifndef _WIN32
#include <stdarg.h>
#endif
