#define GUARD_H
#define TWICE(x) ((x) * 2)
#define RANGE 0:0
#define BEGIN {
#define QUALIFIER const
#define GONE 1
#undef GONE
#define KEPT 2
int __internal(void);
extern int counter;
static inline int helper(void) { return 1; }
typedef long double Precise;
typedef float _Complex Complex;
void scale(Precise *factor);
