#pragma once
#include <stdarg.h>
#include <stdio.h>
struct tm;
typedef __WINT_TYPE__ wint_t;
typedef struct { int opaque[2]; } mbstate_t;
#define WEOF ((wint_t)-1)
#define WCHAR_MAX __WCHAR_MAX__
