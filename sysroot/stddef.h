#pragma once
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;
#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
#ifdef _WIN32
typedef double max_align_t;
#else
typedef struct { _Alignas(16) long long opaque[4]; } max_align_t;
#endif
