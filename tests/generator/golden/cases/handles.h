typedef const struct Thing_st *ConstThing;
typedef struct Thing_st *Thing;
typedef unsigned long long Address_v2;
typedef Address_v2 Address;
typedef int Serial;
typedef void *Cookie;
typedef struct Hidden Hidden;
void take(struct Thing_st *spelled_out, ConstThing readonly, Hidden *hidden, Address address);
