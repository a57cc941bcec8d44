#include <stddef.h>
typedef struct Node_st {
    int type;
    int type_;
    size_t counts[2][3];
    const char *name;
    long width;
    struct Node_st *next;
    struct { float x, y; } point;
    struct Tagged { char c; } tagged;
    enum { LEFT, RIGHT } side;
} Node_v1;
typedef Node_v1 Node;
typedef struct { int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p; char in[2]; } Many;
typedef struct { char bytes[4097]; } Large;
