#pragma once
#ifdef _WIN32
typedef struct { unsigned long opaque[2]; } fenv_t;
typedef unsigned long fexcept_t;
#else
#ifdef __aarch64__
typedef struct { unsigned int opaque[2]; } fenv_t;
typedef unsigned int fexcept_t;
#else
typedef struct { unsigned int opaque[8]; } fenv_t;
typedef unsigned short fexcept_t;
#endif
#endif
