struct Wide { _Alignas(64) char bytes[64]; };
struct Gap { char first; _Alignas(16) int second; };
