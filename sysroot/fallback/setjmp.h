#pragma once
#ifdef _WIN32
#ifdef __aarch64__
typedef long long jmp_buf[24];
#else
typedef struct { _Alignas(16) long long opaque[2]; } jmp_buf[16];
#endif
#else
#ifdef __aarch64__
typedef long jmp_buf[39];
#else
typedef long jmp_buf[25];
#endif
#endif
