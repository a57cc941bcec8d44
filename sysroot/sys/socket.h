#pragma once
#include <sys/types.h>
struct sockaddr;
#ifndef _WIN32
typedef unsigned int socklen_t;
typedef unsigned short sa_family_t;
struct sockaddr_storage { sa_family_t ss_family; char opaque[118]; unsigned long last; };
#endif
