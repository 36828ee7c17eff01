// A GLASS program compiles with only the compat folder on its include path.
#include "glass_calls.cuh"

void launch_all(uint32_t items, float* a, float* b, float* c, int m, int n, int k) {
  quickstart::multiply<<<items, 256>>>(a, b, c, m, n, k);
  quickstart::six_by_six<<<items, 256>>>(a, b, c);
  quickstart::vectors<<<items, 256>>>(a, b, c, m, n);
}
