// Random worlds for the simulator's step, and the steps that they should get.
#pragma once

#include "dense.hpp"
#include "device_vector.hpp"
#include "simulator_step.cuh"

class RandomWorlds {
 public:
  /// Up to 61 distinct worlds repeat. The first has no constraint, and the others from 16 to the most.
  RandomWorlds(int n, int count) : n_(n), count_(count), host_(n, std::min(count, 61)) {}

  Worlds worlds() const {
    return {static_cast<int>(count_), constraints_.data(), mass_.data(), jacobian_.data(),
            stiffness_.data(),        gradient_.data(),    step_.data()};
  }
  double error() const { return worst_error(step_.to_host(), host_.step, n_); }

 private:
  static constexpr int most = Worlds::most_constraints;

  struct Distinct {
    Distinct(int n, int count) {
      std::mt19937 generator;
      for (int world = 0; world < count; ++world) {
        const int rows = world == 0 ? 0 : std::uniform_int_distribution<int>(16, most)(generator);
        const Dense m = random_positive_definite(n, generator);
        const Dense jt = random_dense(n, most, generator);
        const Dense d = random_dense(most, 1, generator, 0.1f, 1);
        const Dense g = random_dense(n, 1, generator);
        Dense dj = jt.part(0, 0, n, rows).transposed();
        for (int i = 0; i < rows * n; ++i) dj.values[i] *= d.values[i % rows];
        solved(plus_product(m, 1, jt.part(0, 0, n, rows), dj), g).append_to(step);
        constraints.push_back(rows);
        m.append_to(mass);
        jt.append_to(jacobian);
        d.append_to(stiffness);
        g.append_to(gradient);
      }
    }

    std::vector<int> constraints;
    std::vector<float> mass, jacobian, stiffness, gradient, step;
  };

  int n_;
  std::size_t count_;
  Distinct host_;
  DeviceVector<int> constraints_{host_.constraints, count_};
  DeviceVector<float> mass_{host_.mass, count_* n_* n_};
  DeviceVector<float> jacobian_{host_.jacobian, count_* most* n_};
  DeviceVector<float> stiffness_{host_.stiffness, count_* most};
  DeviceVector<float> gradient_{host_.gradient, count_* n_};
  DeviceVector<float> step_{{NAN}, count_* n_};
};
