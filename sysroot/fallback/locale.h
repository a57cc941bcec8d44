#pragma once
#include <stddef.h>
struct lconv;
#ifndef _WIN32
typedef struct __locale_struct *locale_t;
#endif
