#include "cpu/pack.hpp"

#include <cstdlib>
#include <cstring>
#include <inlay/core/arithmetic.hpp>

#include "cpu/kernels.hpp"
#include "cpu/visit.hpp"

namespace inlay::detail::cpu {
namespace {

/// Reads parts of type `From` as words, by way of `Rounded`.
template <class From, class Rounded, class To>
struct Reader {
  using Part = From;
  using Word = To;
  static constexpr bool copies = is_same<From, To> && is_same<Rounded, To>;
  static Word read(const Part& x) { return convert<Word>(convert<Rounded>(x)); }
};

/// Copies in pieces of fixed size, each a few vector moves: most runs are too short to repay a call to
/// memcpy.
template <int Bytes, class Word>
[[gnu::always_inline]] inline void copy_run(const Word* from, i64 count, Word* to) {
  constexpr i64 piece = Bytes / sizeof(Word);
  i64 done = 0;
  while (done + piece <= count) {
    std::memcpy(to + done, from + done, Bytes);
    done += piece;
    if (Bytes < cache_line) break;
  }
  if constexpr (piece > 1) {
    if (done < count) copy_run<Bytes / 2>(from + done, count - done, to + done);
  }
}

template <class R>
void read_run(const typename R::Part* __restrict from, i64 count, typename R::Word* __restrict to) {
  if constexpr (R::copies) {
    copy_run<cache_line>(from, count, to);
  } else {
    for (i64 i = 0; i < count; ++i) to[i] = R::read(from[i]);
  }
}

/// For adjacent lanes. Each step of depth is read from end to end.
template <class R>
void pack_across(const typename R::Part* from, i64 depth_stride, Panels panels, typename R::Word* to) {
  constexpr i64 ahead = 8;  // The hardware cannot foresee the jump from one step to the next.
  constexpr i64 line = cache_line / sizeof(*from);
  for (i64 p = 0; p < panels.depth; ++p) {
    const auto* const step = from + p * depth_stride;
    if (p + ahead < panels.depth) {
      for (i64 l = 0; l < panels.lanes; l += line) __builtin_prefetch(step + ahead * depth_stride + l);
    }
    for (i64 l = 0; l < panels.lanes; l += panels.width) {
      read_run<R>(step + l, min(panels.width, panels.lanes - l), to + l * panels.pitch + p * panels.width);
    }
  }
}

/// Transposes as many lanes and steps as a 16-byte vector has words.
template <class Word>
void transpose_square(const Word* from, i64 from_stride, Word* to, i64 to_stride) {
  using Vector [[gnu::vector_size(16)]] = Word;
  const auto get = [&](int lane) {
    Vector x;
    std::memcpy(&x, from + lane * from_stride, sizeof x);
    return x;
  };
  const auto put = [&](int step, Vector x) { std::memcpy(to + step * to_stride, &x, sizeof x); };
  const Vector a = get(0);
  const Vector b = get(1);
  if constexpr (sizeof(Word) == 8) {
    put(0, Vector{a[0], b[0]});
    put(1, Vector{a[1], b[1]});
  } else {
    const Vector c = get(2);
    const Vector d = get(3);
    const Vector ab_low{a[0], b[0], a[1], b[1]};
    const Vector cd_low{c[0], d[0], c[1], d[1]};
    const Vector ab_high{a[2], b[2], a[3], b[3]};
    const Vector cd_high{c[2], d[2], c[3], d[3]};
    put(0, Vector{ab_low[0], ab_low[1], cd_low[0], cd_low[1]});
    put(1, Vector{ab_low[2], ab_low[3], cd_low[2], cd_low[3]});
    put(2, Vector{ab_high[0], ab_high[1], cd_high[0], cd_high[1]});
    put(3, Vector{ab_high[2], ab_high[3], cd_high[2], cd_high[3]});
  }
}

/// For any strides: `lanes` lanes into one panel.
template <class R>
void pack_panel(const typename R::Part* from, Source source, i64 lanes, Panels panels, typename R::Word* to) {
  i64 done = 0;
  if constexpr (R::copies) {
    constexpr int side = 16 / sizeof(*to);
    if (source.depth_stride == 1 && panels.depth >= side) {
      done = lanes / side * side;
      for (i64 next = 0; next < panels.depth; next += side) {
        const i64 p = min(next, panels.depth - side);  // The last square may overlap the one before.
        for (i64 l = 0; l < done; l += side) {
          transpose_square(from + l * source.lane_stride + p, source.lane_stride, to + p * panels.width + l,
                           panels.width);
        }
      }
    }
  }
  for (i64 l = done; l < lanes; ++l) {
    for (i64 p = 0; p < panels.depth; ++p) {
      to[p * panels.width + l] = R::read(from[l * source.lane_stride + p * source.depth_stride]);
    }
  }
}

template <class R>
void pack_real(const Source& source, const std::byte* first, const Panels& panels, void* words) {
  const auto* const from = reinterpret_cast<const typename R::Part*>(first);
  auto* const to = static_cast<typename R::Word*>(words);
  if (source.lane_stride == 1 && panels.width > 1 && panels.lanes > 1) {
    return pack_across<R>(from, source.depth_stride, panels, to);
  }
  for (i64 l = 0; l < panels.lanes; l += panels.width) {
    const auto* const panel = from + l * source.lane_stride;
    if (panels.width == 1 && source.depth_stride == 1) {
      read_run<R>(panel, panels.depth, to + l * panels.pitch);
    } else {
      pack_panel<R>(panel, source, min(panels.width, panels.lanes - l), panels, to + l * panels.pitch);
    }
  }
}

/// Reads part by part, since std::complex is aligned only as its parts are.
template <class R>
void pack_complex(const Source& source, const std::byte* first, const Panels& panels, void* words) {
  const auto* const from = reinterpret_cast<const typename R::Part*>(first);
  const auto [form, conjugated, lane_stride, depth_stride] = source;
  const auto [lanes, depth, width, pitch] = panels;
  const int across = lane_shift(form);
  const int along = depth_shift(form);
  // A few steps at a time where that follows the memory order.
  const i64 steps = std::abs(lane_stride) < std::abs(depth_stride) ? 8 : depth;
  for (i64 start = 0; start < depth; start += steps) {
    for (i64 panel = 0; panel < lanes; panel += width) {
      for (i64 p = start; p < min(start + steps, depth); p += 1 << along) {
        auto* to = static_cast<typename R::Word*>(words) + panel * pitch + p * width;
        for (i64 l = panel; l < min(panel + width, lanes); l += 1 << across, to += 1 << across) {
          const auto* const parts = from + 2 * ((l >> across) * lane_stride + (p >> along) * depth_stride);
          const auto x = R::read(parts[0]);
          const auto y = conjugated ? -R::read(parts[1]) : R::read(parts[1]);
          to[0] = x;
          to[form == Form::stacked ? width : 1] = y;
          if (form == Form::expanded) {
            to[width] = -y;
            to[width + 1] = x;
          }
        }
      }
    }
  }
}

template <class From, class Rounded, class Word>
Packer packer_of(bool complex) {
  if constexpr (!is_integer<From>) {
    if (complex) return pack_complex<Reader<From, Rounded, Word>>;
  }
  return pack_real<Reader<From, Rounded, Word>>;
}

template <class Word>
Packer packer_to(Type input, Precision precision) {
  return visit(input.real, [&]<class From>(Identity<From>) -> Packer {
    if constexpr (is_same<From, float> && !is_integer<Word>) {
      if (precision == Precision::tf32) return packer_of<float, TFloat32, Word>(input.complex);
      if (precision == Precision::fp16) return packer_of<float, Half, Word>(input.complex);
      if (precision == Precision::bf16) return packer_of<float, BFloat16, Word>(input.complex);
    }
    if constexpr (is_integer<From> && is_integer<Word> && sizeof(From) == sizeof(Word)) {
      return packer_of<Word, Word, Word>(false);
    } else if constexpr (is_integer<Word> ? is_integer<From> && sizeof(From) < sizeof(Word)
                                          : sizeof(Word) == 8 || type_of<From>().digits() <= 24) {
      return packer_of<From, From, Word>(input.complex);
    } else {
      throw Error("an input is wider than the type of its sums");
    }
  });
}

}  // namespace

Packer packer_for(Type input, Precision precision, Type sum) {
  if (sum.real == Real::fp32) return packer_to<float>(input, precision);
  if (sum.real == Real::fp64) return packer_to<double>(input, precision);
  return sum.bytes() == 4 ? packer_to<u32>(input, precision) : packer_to<u64>(input, precision);
}

}  // namespace inlay::detail::cpu
