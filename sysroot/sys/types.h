#pragma once
#include <stddef.h>
typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t;
typedef long long loff_t;
struct timespec {
    long tv_sec;
    long tv_nsec;
};
