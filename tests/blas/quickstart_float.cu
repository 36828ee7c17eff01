#include "blas/quickstart.cuh"

template __global__ void quickstart(float*, float*, float*, int, int, int);
