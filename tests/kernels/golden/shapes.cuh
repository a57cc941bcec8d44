#pragma once
#include <stdint.h>

/// How many weights a particle has.
#define WEIGHTS 3

// How a value is combined with another.
enum class Mode : uint8_t {
    Add,          // The sum.
    Multiply = 7, // The product.
};

enum Side { LEFT = -1, RIGHT = 1 };

struct Range {
    short low, high;
};

/// A body that moves.
struct alignas(16) Particle {
    bool alive;  ///< Whether it still moves.
    double mass;
    float3 velocity;
    Range range;
    float weights[WEIGHTS];
    Mode mode;
};

/// Memory and its length.
typedef struct {
    const float *data;
    size_t length;
} Span;

struct Node {
    int value;
    const Node *next;
};

struct Tagged {
    int is_real;
    union {
        long long whole;
        float real;
    };
};

#pragma pack(push, 1)
struct Packed {
    char tag;
    int count;
};
#pragma pack(pop)

template <class T> struct Pair {
    T first, second;
};
