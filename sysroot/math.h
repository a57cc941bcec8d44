/* For the bodies of inline functions. */
double fabs(double);
double sqrt(double);
float fabsf(float);
float sqrtf(float);
typedef float float_t;
typedef double double_t;
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
