typedef struct { unsigned int version; long long total; } Memory_v2_t;
#define Memory_v2 (unsigned int)(sizeof(Memory_v2_t) | 2 << 24)
