typedef enum { WIDE_LOW = 1, WIDE_HIGH = 0x100000000ULL } WideEnum;
