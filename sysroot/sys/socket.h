#include <sys/types.h>
struct sockaddr;
