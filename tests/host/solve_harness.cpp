#include "host/solve_harness.hpp"

#include <algorithm>
#include <cstring>

#include "host/solve_arguments.hpp"
#include "host/type_names.hpp"
#include "reference/random.hpp"

namespace inlay::test {
namespace {

constexpr Type int32{Real::int32};

SolveCase completed(SolveCase given) {
  if (given.routine == Solver::inverse) given.cols = given.n;
  given.pivots.shared = given.a.shared;
  return given;
}

Matrix blank(const SolveCase& given, const Side& side, Type type, i64 rows, i64 cols) {
  return {type, {rows, cols, side.shared ? 1 : given.batch}, side.storage};
}

bool is_triangular(Solver routine) { return routine == Solver::trsm || is_cholesky(routine); }

/// Visits the bytes of each element outside the case's triangle.
void for_each_outside(const SolveCase& given, const Operand& a,
                      const std::function<void(unsigned char*)>& visit) {
  for (i64 item = 0; is_triangular(given.routine) && item < a.batch; ++item) {
    for (i64 col = 0; col < a.cols; ++col) {
      for (i64 row = 0; row < a.rows; ++row) {
        if (row == col ? given.is_unit : (row < col) == given.is_lower)
          visit(reference::address_of(a, {row, col, item}));
      }
    }
  }
}

Matrix matrices_of(const SolveCase& given) {
  Matrix matrix = blank(given, given.a, given.type, given.n, given.n);
  const Operand a = seen(matrix, given.a);
  if (detail::equals(given.alpha, 0)) return matrix;
  if (given.routine == Solver::trsm) {
    reference::fill_triangular(a, {given.is_lower, given.is_unit}, 1, given.conditioning);
  } else {
    (is_cholesky(given.routine) ? reference::fill_positive_definite : reference::fill_general)(
        a, 1, given.conditioning);
  }
  const i64 bad = given.n / 2;
  for (const i64 item : given.failing) {
    for (i64 row = 0; row < given.n && !is_cholesky(given.routine); ++row)
      reference::set(a, {row, bad, item}, 0);
    if (is_cholesky(given.routine)) reference::set(a, {bad, bad, item}, -1);
  }
  for_each_outside(given, a, [&](unsigned char* element) { std::memset(element, 0xff, a.type.bytes()); });
  return matrix;
}

Operand one_item(const Operand& x, i64 item) {
  return detail::matrix_at(x, detail::start_of(x, x.batch == 1 ? 0 : item));
}

bool have_same_elements(const Operand& x, const Operand& y) {
  for (i64 i = 0; i < x.rows * x.cols; ++i) {
    const reference::Position at{i % x.rows, i / x.rows};
    if (reference::get(x, at) != reference::get(y, at)) return false;
  }
  return true;
}

}  // namespace

SolveCase& SolveCase::in(Memory memory) {
  for (Side* side : sides()) side->memory = memory;
  return *this;
}

bool have_same_bytes(const Matrix& x, const Matrix& y) {
  return std::memcmp(x.allocation(), y.allocation(), x.allocation_bytes()) == 0;
}

Solve::Solve(const SolveCase& given)
    : given_(completed(given)),
      original_(matrices_of(given_)),
      before_{original_, blank(given_, given_.pivots, int32, given_.n, 1),
              blank(given_, given_.b, given_.type, given_.is_right ? given_.cols : given_.n,
                    given_.is_right ? given_.n : given_.cols),
              blank(given_, given_.info, int32, 1, 1)} {
  const Solver routine = given_.routine;
  if (routine != Solver::inverse && !detail::equals(given_.alpha, 0))
    reference::fill_random(before_.b.operand(), 2);
  if (routine == Solver::trsm || has_info(routine)) return;
  const Matrix info(int32, {1, 1, original_.operand().batch});
  SolveCall factor =
      call_on({seen(before_.a, given_.a), seen(before_.pivots, given_.pivots), {}, info.operand()});
  factor.routine = is_cholesky(routine) ? Solver::potrf : Solver::getrf;
  detail::solve(Context::cpu(), factor, {});
}

SolveCall Solve::call_on(const std::array<Operand, 4>& operands) const {
  const auto& [a, pivots, b, info] = operands;
  const Operand vector{int32, info.data, info.batch, 1, info.batch_stride};
  return {given_.routine,  a,           pivots, b, vector, given_.is_lower, given_.is_unit,
          given_.is_right, given_.alpha};
}

SolveOperands Solve::run(Context context, Backend backend,
                         const std::function<void(SolveCall&)>& instead) const {
  if (given_.workspace_limit > 0) context.set_workspace_limit(given_.workspace_limit);
  const Placed a(context, before_.a, given_.a);
  const Placed pivots(context, before_.pivots, given_.pivots);
  const Placed b(context, before_.b, given_.b);
  const Placed info(context, before_.info, given_.info);
  SolveCall call = call_on({a.operand(), pivots.operand(), b.operand(), info.operand()});
  Report report{backend, "the test ran it"};
  try {
    if (instead) {
      instead(call);
    } else {
      report = detail::solve(context, call, {backend});
    }
  } catch (const Error&) {
    EXPECT_TRUE(have_same_bytes(a.fetch(), before_.a) && have_same_bytes(pivots.fetch(), before_.pivots) &&
                have_same_bytes(b.fetch(), before_.b) && have_same_bytes(info.fetch(), before_.info));
    throw;
  }
  EXPECT_TRUE(backend == Backend::automatic || report.backend == backend);
  return {a.fetch(), pivots.fetch(), b.fetch(), info.fetch(), report};
}

/// The item as the reference takes it: with the triangle on the left, and Cholesky's below the diagonal.
reference::SolveProblem Solve::item_of(const Matrix& a, const SolveOperands& rest, i64 item) const {
  reference::SolveProblem x{given_.routine, one_item(seen(a, given_.a), item),
                            one_item(seen(rest.pivots, given_.pivots), item),
                            one_item(seen(rest.b, given_.b), item)};
  x.is_lower = given_.is_lower != given_.is_right;
  x.is_unit = given_.is_unit;
  x.alpha = given_.alpha;
  const bool is_upper_cholesky = is_cholesky(given_.routine) && !given_.is_lower;
  if (given_.is_right || is_upper_cholesky) x.a = detail::transposed(x.a);
  if (given_.is_right) x.b = detail::transposed(x.b);
  if (is_upper_cholesky) x.a.conjugated = !x.a.conjugated;
  return x;
}

void Solve::judge(const SolveOperands& after) const {
  const Solver routine = given_.routine;
  for (i64 item = 0; item < given_.batch; ++item) {
    const bool fails = std::ranges::count(given_.failing, item) > 0;
    if (has_info(routine)) {
      ASSERT_EQ(reference::get(after.info.operand(), {0, 0, item}).real(), fails ? given_.n / 2 + 1 : 0)
          << "item " << item;
    }
    const reference::SolveProblem was = item_of(original_, before_, item);
    const reference::SolveProblem now = item_of(after.a, after, item);
    if (!fails && given_.n > 0) {
      ASSERT_LT(reference::residual_of(was, now).scaled, reference::Residual::threshold) << "item " << item;
    } else if (fails && routine != Solver::inverse) {
      EXPECT_TRUE(have_same_elements(was.b, now.b)) << "item " << item;
      EXPECT_TRUE(is_cholesky(routine) || reference::lu_residual(was.a, now.a, now.pivots).passed())
          << "item " << item;
    }
  }
  i64 touched = 0;
  for_each_outside(given_, after.a.operand(), [&](const unsigned char* element) {
    touched += std::count(element, element + given_.type.bytes(), 0xff) != given_.type.bytes();
  });
  EXPECT_EQ(touched, 0) << "elements outside the triangle were written";
  EXPECT_TRUE(writes_a(routine) ? after.a.guards_intact() : have_same_bytes(after.a, before_.a));
  EXPECT_TRUE(writes_a(routine) && has_pivots(routine) ? after.pivots.guards_intact()
                                                       : have_same_bytes(after.pivots, before_.pivots));
  EXPECT_TRUE(after.b.guards_intact() && after.info.guards_intact());
}

Report expect_solved(const Context& context, Backend backend, const SolveCase& given) {
  const Solve solve(given);
  const SolveOperands after = solve.run(context, backend);
  solve.judge(after);
  return after.report;
}

SolveCase varied(SolveCase given, Memory memory, detail::u64 seed) {
  detail::u64 drawn = 0;
  const auto pick = [&](i64 choices) {
    return static_cast<i64>(reference::random_word(seed, drawn++) % choices);
  };
  const Solver routine = given.routine;
  given.in(memory);
  given.cols = routine == Solver::inverse ? given.n : std::array<i64, 4>{1, 1, 5, given.n}[pick(4)];
  given.is_lower = !is_triangular(routine) || pick(2) == 0;
  if (routine == Solver::trsm) {
    given.is_unit = pick(2) == 0;
    given.is_right = pick(2) == 0;
    given.alpha = {-1.3, given.type.complex ? 0.6 : 0};
  }
  const i64 longest = std::max(given.n, given.cols);
  for (Side* side : {&given.a, &given.b}) {
    side->storage = {.order = pick(2) == 0 ? Order::column_major : Order::row_major, .tail = 16};
    if (pick(2) == 0) side->storage = {side->storage.order, longest + 3, 0, 1, 16};
    side->conjugated = pick(4) == 0;
  }
  for (Side* side : {&given.a, &given.pivots, &given.b}) {
    if (pick(5) == 0) side->array = memory == Memory::host ? Array::host : Array::device;
  }
  given.pivots.storage = {.batch_stride = given.n + pick(2), .offset = 1, .tail = 16};
  given.info.storage = {.batch_stride = 1 + pick(2), .offset = 1, .tail = 16};
  given.a.shared = !has_info(routine) && pick(3) == 0;
  const bool is_single = given.type.real == Real::fp32;
  if (pick(2) == 0) given.conditioning.condition = is_single ? 1e4 : 1e12;
  if (pick(2) == 0) given.conditioning.scaling = is_single ? 1e3 : 1e20;
  if (has_info(routine) && given.batch > 1) given.failing = {pick(given.batch)};
  return given;
}

std::vector<TableRow> solver_table(Backend backend) {
  const Memory memory = backend == Backend::cpu ? Memory::host : Memory::device;
  std::vector<TableRow> rows;
  for (const i64 n : {1, 3, 8, 27, 32, 33, 64, 100, 200, 300}) {
    for (const Solver routine : all_solvers) {
      // There are nine routines, so each meets every type.
      const SolveCase given{routine, solver_types[rows.size() % 4], n, 1,
                            n <= 8     ? 301
                            : n <= 33  ? 37
                            : n <= 100 ? 3
                                       : 2};
      rows.push_back({backend, varied(given, memory, rows.size())});
    }
  }
  rows.push_back({backend, SolveCase{Solver::posv, {Real::fp32}, 1024, 1, 1}.in(memory)});
  rows.push_back({backend, SolveCase{Solver::gesv, {Real::fp64}, 1024, 3, 1}.in(memory)});
  return rows;
}

std::string row_name(const testing::TestParamInfo<TableRow>& info) {
  const SolveCase& given = info.param.given;
  std::string name = detail::text("{}_{}_{}_{}", detail::name_of(info.param.backend),
                                  detail::name_of(given.routine), detail::name_of(given.type), given.n);
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace inlay::test
