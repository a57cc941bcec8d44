union Number { int whole; double real; };
struct Location {
    int kind;
    union { int id; struct { short low, high; } halves; };
    struct { char flag; };
};
