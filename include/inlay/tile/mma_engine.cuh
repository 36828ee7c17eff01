// The mma.sync engine: a warp multiplies its patch 16 × 8 results at a time.
//
// An instruction pairs a lane's n-th value of A with the n-th value of B in the lanes of the same column, so
// any order of K will do if both inputs share it. That is how an earlier product's sums serve as A
// unshuffled.
#pragma once

#include "../ptx/mma.cuh"
#include "cursor.cuh"
#include "mma_operand.cuh"

namespace inlay::detail {

template <class ValueA, class ValueB, class Sum, int Sm>
struct MmaEngine {
  static constexpr MmaKind kind = choose_mma(type_of<ValueA>(), type_of<ValueB>(), type_of<Sum>(), Sm);
  static constexpr bool exists = kind.exists;
  using A = TypeFor<kind.a, false>;
  using B = TypeFor<kind.b, false>;

  /// Values in an operand register, and values of K that a lane gives to one instruction.
  static constexpr int per_register = max(1, 4 / static_cast<int>(sizeof(A)));
  static constexpr int per_instruction = sizeof(A) == 8 ? 1 : 2 * per_register;

  /// A lane's share of one step along K. Bytes that widen to 16 bits still load four at a time.
  static constexpr bool from_bytes = sizeof(ValueA) == 1 && sizeof(ValueB) == 1;
  static constexpr int run = from_bytes ? 4 : per_register;
  static constexpr int per_step = from_bytes ? 8 : per_instruction;
  static constexpr int step = 4 * per_step;

  /// sums += a·bᵀ, for fragments that hold the same positions of K.
  template <class Sums, class HeldA, class HeldB>
  INLAY_DEVICE static void multiply(Sums& sums, const HeldA& a, const HeldB& b) {
    multiply_parts<0, 0>(sums, a, b);
    if constexpr (is_complex<ValueA>) multiply_parts<1, 0>(sums, a, b);
    if constexpr (is_complex<ValueB>) multiply_parts<0, 1>(sums, a, b);
    if constexpr (is_complex<ValueA> && is_complex<ValueB>) multiply_parts<1, 1>(sums, a, b);
  }

 private:
  template <int PartA, int PartB, class Sums, class HeldA, class HeldB>
  INLAY_DEVICE static void multiply_parts(Sums& sums, const HeldA& a, const HeldB& b) {
    constexpr int part = (PartA + PartB) % 2;
    INLAY_UNROLL
    for (int k = 0; k < HeldA::Cols::count; k += per_instruction) {
      INLAY_UNROLL
      for (int j = 0; j < HeldB::Rows::count; ++j) {
        INLAY_UNROLL
        for (int i = 0; i < HeldA::Rows::count; i += 2) {
          RealOf<Sum> d[4];
          INLAY_UNROLL
          for (int e = 0; e < 4; ++e) d[e] = part_of<part>(sums.at[i + e / 2][2 * j + e % 2]);
          issue<PartA, PartB>(d, &a.at[i][k], &a.at[i + 1][k], &b.at[j][k]);
          INLAY_UNROLL
          for (int e = 0; e < 4; ++e) set_part<part>(sums.at[i + e / 2][2 * j + e % 2], d[e]);
        }
      }
    }
  }

  template <int PartA, int PartB>
  INLAY_DEVICE static void issue(RealOf<Sum> (&d)[4], const ValueA* upper, const ValueA* lower,
                                 const ValueB* b) {
    constexpr bool negated = PartA == 1 && PartB == 1;
    if constexpr (sizeof(A) == 8) {
      const double left[] = {pack_register<A, PartA>(upper), pack_register<A, PartA>(lower)};
      const double right = pack_register<B, PartB>(b);
      ptx::mma(d, left, negated ? -right : right);
    } else {
      constexpr u32 signs = !negated ? 0 : sizeof(B) == 2 ? 0x80008000U : 0x80000000U;
      const u32 left[] = {pack_register<A, PartA>(upper), pack_register<A, PartA>(lower),
                          pack_register<A, PartA>(upper + per_register),
                          pack_register<A, PartA>(lower + per_register)};
      const u32 right[] = {pack_register<B, PartB>(b) ^ signs,
                           pack_register<B, PartB>(b + per_register) ^ signs};
      ptx::mma<A, B>(d, left, right);
    }
  }

  template <int Part>
  INLAY_DEVICE static void set_part(Sum& sum, RealOf<Sum> value) {
    if constexpr (is_complex<Sum>) {
      (Part == 0 ? sum.real : sum.imag) = value;
    } else {
      sum = value;
    }
  }
};

/// The columns that a lane loads from B, which are not those whose sums it holds.
template <class Cols>
INLAY_DEVICE auto columns_to_load(const Cols& held, int lane) {
  return lane_axis<Cols::count / 2, 1, 8>(held.origin - lane % 4 * 2, lane / 4, held.extent);
}

/// A lane's cursor in one input. ldmatrix needs the positions of other lanes, so there it does not walk.
template <class Engine, class V, class Rows>
INLAY_DEVICE auto mma_cursor(const V& view, const Rows& rows, int lane) {
  using Load = MatrixLoad<V, Rows, Axis<Engine::per_step, Engine::run, int, int, Engine::per_step>>;
  constexpr bool walks = has_long_offsets<V>() && !Load::direct && !Load::transposing;
  return Cursor<V, Rows, walks>(view, rows, lane % 4 * Engine::run);
}

template <class Engine, bool Inside, class Sums, class A, class B, class K>
INLAY_DEVICE void mma_step(Sums& sums, A& a, B& b, K k, int lane) {
  constexpr int count = Engine::per_step;
  constexpr int run = Engine::run;
  Engine::multiply(
      sums,
      load_mma_operand<true>(a.view(), a.rows(), a.template depth<count, run, 4 * run, Inside>(k), lane),
      load_mma_operand<false>(b.view(), b.rows(), b.template depth<count, run, 4 * run, Inside>(k), lane));
  a.advance(Engine::step);
  b.advance(Engine::step);
}

/// sums += a·bᵀ. `Unrolled` bounds the instructions in the loop's body, and with them the registers.
template <class Engine, int Unrolled, class Sums, class A, class B, class K>
INLAY_DEVICE void mma_accumulate(Sums& sums, const A& a, const B& b, K k, int lane) {
  auto left = mma_cursor<Engine>(a, sums.rows, lane);
  auto right = mma_cursor<Engine>(b, columns_to_load(sums.cols, lane), lane);
  constexpr int instructions = Sums::Rows::count * Sums::Cols::count / 4;
  [[maybe_unused]] constexpr int unroll = max(1, Unrolled / instructions);
  INLAY_UNROLL_BY(unroll)
  for (u32 steps = static_cast<u32>(k) / Engine::step; steps > 0; --steps)
    mma_step<Engine, true>(sums, left, right, k, lane);
  if constexpr (divisor_of<K> < Engine::step) {
    if (static_cast<u32>(k) % Engine::step != 0) mma_step<Engine, false>(sums, left, right, k, lane);
  }
}

/// sums += a·bᵀ, where `a` is an earlier product of this warp. Its columns set the order of K.
template <class Engine, int First = 0, class Sums, class A, class B>
INLAY_DEVICE void mma_accumulate_held(Sums& sums, const A& a, const B& b, int lane) {
  using K = decltype(a.cols.extent);
  constexpr int count = max(2, Engine::per_instruction);
  constexpr bool inside = is_static<K> && 4 * (First + count) <= bound_of<K>;
  const Axis<count, 2, Int<8>, K, inside ? count : 0> depth{4 * First + lane % 4 * 2, {}, a.cols.extent};
  Fragment<typename A::Value, typename A::Rows, Bare<decltype(depth)>> part{a.rows, depth, {}};
  INLAY_UNROLL
  for (int i = 0; i < A::Rows::count; ++i) {
    INLAY_UNROLL
    for (int j = 0; j < min(count, A::Cols::count - First); ++j) {
      if (depth.inside(j)) part.at[i][j] = a.at[i][First + j];
    }
  }
  Engine::multiply(sums, part, load_mma_operand<false>(b, columns_to_load(sums.cols, lane), depth, lane));
  if constexpr (First + count < A::Cols::count) mma_accumulate_held<Engine, First + count>(sums, a, b, lane);
}

}  // namespace inlay::detail
