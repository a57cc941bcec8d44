#include <stdint.h>
typedef struct Stream_st *Stream;
typedef enum { MODE_A, MODE_B } Mode;
struct Info { int version; char text[12]; };
#define PLAIN 7
#define SHIFTED (1 << 20)
#define NEGATIVE (-3)
#define CAST ((int)4)
#define NARROW ((uint8_t)0x1FF)
#define HUGE_MASK 0xFFFFFFFFFFFFFFFFULL
#define EVENT_MASK 0x4LL
#define SIZE sizeof(struct Info)
#define VERSION (unsigned int)(sizeof(struct Info) | 2 << 24)
#define RATIO 0.25f
#define TINY -1e-300
#define TEXT "a \"quoted\" */ text\n"
#define DEFAULT_STREAM ((Stream)0x2)
#define END ((void *)0)
#define EVERYWHERE ((const void *)-1)
#define MODE_DEFAULT MODE_B
#define ModeAlias Mode
static const short FIXED = -9;
const int AS_IN_CPP = 4;
