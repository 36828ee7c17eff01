// Random controllers for the Riccati sweep, and the gains that they should get.
#pragma once

#include "dense.hpp"
#include "device_vector.hpp"
#include "riccati.cuh"

class RandomControllers {
 public:
  /// Up to 13 distinct controllers repeat, each with x states and u inputs.
  RandomControllers(int x, int u, int stages, int count)
      : x_(x), u_(u), stages_(stages), count_(count), host_(x, u, stages, std::min(count, 13)) {}

  Controllers controllers() const {
    return {static_cast<int>(count_), stages_,      dynamics_.data(), costs_.data(),
            final_cost_.data(),       gains_.data()};
  }
  double error() const { return worst_error(gains_.to_host(), host_.gains, u_ * x_); }

 private:
  struct Distinct {
    Distinct(int x, int u, int stages, int count) {
      std::mt19937 generator;
      for (int controller = 0; controller < count; ++controller) add(x, u, stages, generator);
    }

    void add(int x, int u, int stages, std::mt19937& generator) {
      std::vector<Dense> f;
      std::vector<Dense> w;
      for (int stage = 0; stage < stages; ++stage) {
        f.push_back(random_dense(x, u + x, generator, -0.2f, 0.2f));
        for (int i = 0; i < x; ++i) f.back()(i, u + i) += 0.8;
        w.push_back(random_positive_definite(u + x, generator));
        f.back().append_to(dynamics);
        w.back().append_to(costs);
      }
      Dense p = random_positive_definite(x, generator);
      p.append_to(final_cost);
      std::vector<Dense> k(stages, Dense(u, x));
      for (int stage = stages - 1; stage >= 0; --stage) {
        const Dense pf = plus_product(Dense(x, u + x), 1, p, f[stage]);
        const Dense g = plus_product(w[stage], 1, f[stage].transposed(), pf);
        k[stage] = solved(g.part(0, 0, u, u), g.part(0, u, u, x));
        p = plus_product(g.part(u, u, x, x), -1, g.part(u, 0, x, u), k[stage]);
      }
      for (const Dense& gain : k) gain.append_to(gains);
    }

    std::vector<float> dynamics, costs, final_cost, gains;
  };

  int x_;
  int u_;
  int stages_;
  std::size_t count_;
  Distinct host_;
  DeviceVector<float> dynamics_{host_.dynamics, count_* stages_* x_*(u_ + x_)};
  DeviceVector<float> costs_{host_.costs, count_* stages_*(u_ + x_) * (u_ + x_)};
  DeviceVector<float> final_cost_{host_.final_cost, count_* x_* x_};
  DeviceVector<float> gains_{{NAN}, count_* stages_* u_* x_};
};
