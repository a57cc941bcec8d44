/* For the bodies of inline functions. */
double fabs(double);
double sqrt(double);
float fabsf(float);
float sqrtf(float);
