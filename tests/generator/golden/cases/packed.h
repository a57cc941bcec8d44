#pragma pack(push, 1)
struct Tight { char tag; int value; };
#pragma pack(2)
struct Even { char tag; long long value; };
#pragma pack(pop)
struct __attribute__((packed, aligned(8))) Impossible { char tag; int value; };
void use_impossible(struct Impossible *it);
