#include "reduce.cuh"

/// Writes the embedding of the token at `*position`, with one thread for each element.
template <class T>
__global__ void embed(const int *tokens, const int *position, const T *words, const T *places, T *x, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width) {
        x[i] = float(words[size_t(tokens[*position]) * width + i]) + float(places[size_t(*position) * width + i]);
    }
}

/// Normalises one vector, with one block.
template <class T>
__global__ void layer_norm(const T *x, const T *gain, const T *bias, T *out, int width, float epsilon) {
    float total = 0, squares = 0;
    for (int i = threadIdx.x; i < width; i += THREADS) total += float(x[i]);
    float mean = sum(total) / width;
    for (int i = threadIdx.x; i < width; i += THREADS) squares += (float(x[i]) - mean) * (float(x[i]) - mean);
    float scale = rsqrtf(sum(squares) / width + epsilon);
    for (int i = threadIdx.x; i < width; i += THREADS) {
        out[i] = (float(x[i]) - mean) * scale * float(gain[i]) + float(bias[i]);
    }
}

/// Moves to the next position, with one block. Beyond the prompt, the likeliest token goes there.
template <class T>
__global__ void advance(const T *logits, int vocabulary, int prompt, int *tokens, int *position) {
    struct Choice { float logit; int token; } best = {-INFINITY, 0};
    for (int i = threadIdx.x; i < vocabulary; i += THREADS) {
        if (float(logits[i]) > best.logit) best = {float(logits[i]), i};
    }
    best = reduce(best, [](Choice a, Choice b) {
        return a.logit > b.logit || (a.logit == b.logit && a.token < b.token) ? a : b;
    });
    if (threadIdx.x == 0 && ++*position >= prompt) tokens[*position] = best.token;
}
