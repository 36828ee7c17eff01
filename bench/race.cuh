// Times ways to do one job against each other, in the default stream, and checks each one's result.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cstdio>
#include <functional>
#include <string>

#include "../examples/dense.hpp"
#include "../examples/device_vector.hpp"

struct Entrant {
  std::string side;  ///< Of a side's entrants only the fastest is printed, unless all are asked for.
  std::string how;
  std::function<void()> run;
  std::function<void()> restore = [] {};  ///< Before each turn, and not timed.
  std::function<void()> gather = [] {};   ///< Puts the result where the check looks, and is not timed.
};

struct Job {
  std::string name;
  float* output;
  std::size_t output_size;
  std::function<double()> error;
  int copies_ahead;  ///< Of 256 MiB, before each turn: they empty the cache, and let the host enqueue it all.
  int turns = 7;
};

/// Both libraries answer 0 for success.
inline void check_status(int status) {
  if (status != 0)
    throw std::runtime_error("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
}

inline void copy_floats(float* to, const float* from, std::size_t count) {
  check_cuda(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDeviceToDevice));
}

/// For cuBLAS's and cuSOLVER's batched calls.
inline DeviceVector<float*> pointers_to(float* first, std::size_t step, std::size_t count) {
  std::vector<float*> pointers(count);
  for (std::size_t i = 0; i < count; ++i) pointers[i] = first + i * step;
  return {pointers, count};
}

struct Handles {
  Handles() {
    check_status(cublasCreate(&blas));
    check_status(cusolverDnCreate(&solver));
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    cusolverDnDestroy(solver);
    cublasDestroy(blas);
  }

  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
};

/// The milliseconds of one turn, which starts with NaN in the output.
inline float time_turn(const Job& job, const Entrant& entrant, const DeviceVector<float>& spare) {
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) check_cuda(cudaEventCreate(&event));
  check_cuda(cudaMemsetAsync(job.output, 0xff, job.output_size * sizeof(float)));
  entrant.restore();
  const std::size_t half = spare.size() / 2;
  for (int i = 0; i < job.copies_ahead; ++i) copy_floats(spare.data() + half, spare.data(), half);
  check_cuda(cudaEventRecord(events[0]));
  entrant.run();
  check_cuda(cudaEventRecord(events[1]));
  check_cuda(cudaEventSynchronize(events[1]));
  float ms = 0;
  check_cuda(cudaEventElapsedTime(&ms, events[0], events[1]));
  for (const cudaEvent_t event : events) check_cuda(cudaEventDestroy(event));
  return ms;
}

/// Prints median times, and their ratios to the first entrant's. Returns whether every result was right.
inline bool race(const Job& job, const std::vector<Entrant>& entrants, bool print_all) {
  const int turns = job.turns;
  const DeviceVector<float> spare({0.f}, std::size_t{128} << 20);
  std::vector<std::vector<float>> times(entrants.size());
  std::vector<double> errors(entrants.size());
  for (int turn = 0; turn <= turns; ++turn) {
    for (std::size_t place = 0; place < entrants.size(); ++place) {
      // At the power limit, an entrant's time depends on the one before it.
      const std::size_t i = turn % 2 == 0 ? place : entrants.size() - 1 - place;
      const float ms = time_turn(job, entrants[i], spare);
      if (turn > 0) times[i].push_back(ms);
      if (turn < turns) continue;
      entrants[i].gather();
      errors[i] = job.error();
    }
  }
  for (std::vector<float>& series : times) std::sort(series.begin(), series.end());
  const auto median = [&](std::size_t i) { return times[i][turns / 2]; };

  bool all_right = true;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    const bool right = errors[i] < tolerance;
    bool beaten = false;
    for (std::size_t j = 0; j < entrants.size(); ++j) {
      beaten |= entrants[j].side == entrants[i].side && median(j) < median(i);
    }
    all_right &= right;
    if (beaten && right && !print_all) continue;
    std::printf("%s  %-6s %8.1f us %6.2fx  error %.1e%s  %s\n", job.name.c_str(), entrants[i].side.c_str(),
                median(i) * 1e3, median(i) / median(0), errors[i], right ? "" : " WRONG",
                entrants[i].how.c_str());
  }
  return all_right;
}
