// What the docs' host code assumes.
#include <CutlassAccel.h>

#include <algorithm>
#include <cstdio>
#include <inlay/host.hpp>
#include <vector>

void readme(const float* a, const float* b, float* c, int m, int n, int k, int count) {
#include "readme_2.inc"
}

void facade(const float* A, const float* B, float* C, int M, int N, int K, const float* W, const float* x,
            const float* bias, float* y, int batch, int in, int out, bool relu) {
#include "cutlassaccel_1.inc"
}

void emulation(const inlay::Context& gpu, float* data) {
  const auto a = inlay::matrix(data, 1, 1), b = a, c = a;
#include "emulation_1.inc"
}

void solvers(float* a, float* b, int* info, int n, int count) {
#include "host-solvers_1.inc"
}

void batches(std::vector<float> a, std::vector<float> b, std::vector<float> c, int m, int n, int k,
             int count) {
#include "host_1.inc"
}

void layer(const inlay::Context& context, float* x, float* w, float* bias, float* y, int rows, int in,
           int out) {
#include "host_2.inc"
}

void workspace(inlay::Context context, double* data) {
  const auto a = inlay::matrix(data, 1, 1), b = a, c = a;
#include "host_3.inc"
}
