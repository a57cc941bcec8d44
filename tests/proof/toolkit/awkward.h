/* The constructs that bindings get wrong most easily, under the driver header's name. */
#include <stddef.h>
#include <stdint.h>

#define CUDA_VERSION 13030
#define LIMIT 18
#define BELOW (-3)
#define WIDE (1ULL << 40)
#define THIRD (1.0 / 3)
#define HALF 0.5f
#define GREETING "caf\xc3\xa9 \"1\""
#define NOWHERE ((queue)-1)
#define FAVOURITE GREEN
#define PACKED_SIZE sizeof(packed)
static const short SMALL = -7;
enum { LOOSE = 5 };

typedef enum { CUDA_SUCCESS = 0 } CUresult;
typedef enum { RED = 1, GREEN = 2 } colour;
enum level { LOW = -1, HIGH = 1 };
typedef struct queue_st *queue;
typedef uint16_t port;
typedef int (*visitor)(const void *data, size_t size);

#pragma pack(push, 1)
typedef struct {
    char first;
    double second;
    short third;
} packed;
#pragma pack(pop)

typedef struct {
    unsigned ready : 1;
    int delta : 5;
    unsigned : 2;
    colour tint : 3;
    _Bool done : 1;
    unsigned long long ticks : 40;
    long after;
} bits;

struct __attribute__((aligned(32))) nest {
    int type;
    float matrix[2][3];
    union {
        int id;
        struct { char low, high; };
    };
    struct { port from; visitor visit; } route[2];
    char rest[];
};

typedef struct {
    size_t size;
    packed tight;
    bits flags[2];
    union { char narrow; double wide; };
    queue on;
    colour tint;
} options;
#define OPTIONS { sizeof(options), { 'p', -0.0, 3 }, { [1] = { 1, -4, GREEN } }, { 6 }, NOWHERE }
static const packed TIGHT = { .second = THIRD, 77 };

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define start start_v2_ptsz
#else
#define start start_v2
#endif
CUresult start(queue *to, const char *const names[], enum level level, packed by_value);
CUresult report(const char *format, ...);
__attribute__((deprecated)) double measure(void);
