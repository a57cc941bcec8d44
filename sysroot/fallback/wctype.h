#pragma once
#include <wchar.h>
#ifdef _WIN32
typedef unsigned short wctype_t;
typedef wchar_t wctrans_t;
#else
typedef unsigned long wctype_t;
typedef const int *wctrans_t;
#endif
