#pragma once
#include <sys/types.h>
#ifndef _WIN32
typedef struct { long opaque[4]; } sem_t;
#endif
