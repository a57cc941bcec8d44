#pragma once
#ifndef _WIN32
typedef unsigned long nfds_t;
struct pollfd { int fd; short events; short revents; };
#endif
