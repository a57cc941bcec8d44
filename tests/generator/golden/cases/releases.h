/* Parsed once for each value of MINOR. */
typedef struct Stream_st *Stream;
typedef enum {
    GROWS_A,
#if MINOR > 0
    GROWS_B,
#endif
    GROWS_COUNT
} Grows;
typedef enum { MOVES = MINOR } Moves;
typedef struct { int room[1 + MINOR]; } Inner;
typedef struct { Inner *inner; } Outer;
struct Limit { int least, most; };
static const struct Limit STAYS = { 1, 2 }, RISES = { 1, 2 + MINOR };
static const Inner OF_A_CHANGE = { { 1 } };
int same(Stream stream, Grows grows);
int reaches_a_change(Outer *outer);
#if MINOR == 0
int dropped(void);
typedef enum { DROPPED_A } Dropped;
#endif
