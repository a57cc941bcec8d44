#ifdef DEMO_PER_THREAD
#define MODE(name) name##_pt
#else
#define MODE(name) name
#endif
#define allocate allocate_v2
#define copy MODE(copy_v3)
#define start startWithFlags
#define query query_v2
struct Extent { unsigned x, y; };
int allocate(unsigned long long size);
int copy(const float from[4], float to[], struct Extent extent);
int start(unsigned flags);
int query_v2(int, int fn);
__attribute__((deprecated)) int old(void);
int print(const char *format, ...);
static inline int wrapped(int x) { return x; }
#ifdef _WIN32
int only_on_windows(void);
#endif
