/* Prints the bits of what cuRAND's host generators make. random.rs does the same. */
#include <curand.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    curandRngType_t kinds[] = {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A,
                               CURAND_RNG_PSEUDO_PHILOX4_32_10};
    for (int kind = 0; kind < 3; kind++) {
        curandGenerator_t generator;
        unsigned whole[100];
        double normal[100];
        if (curandCreateGeneratorHost(&generator, kinds[kind]) ||
            curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abcULL) ||
            curandGenerate(generator, whole, 100) ||
            curandGenerateNormalDouble(generator, normal, 100, 1.5, 0.25))
            return 1;
        for (int at = 0; at < 100; at++) {
            unsigned long long bits;
            memcpy(&bits, &normal[at], sizeof bits);
            printf("%u %llu\n", whole[at], bits);
        }
        printf("%d\n", curandSetQuasiRandomGeneratorDimensions(generator, 2));
    }
    return 0;
}
