typedef enum { SLOW, FAST } Speed;
struct Bits {
    char before;
    unsigned ready : 1;
    int offset : 11;
    unsigned : 3;
    Speed speed : 2;
    int after;
};
