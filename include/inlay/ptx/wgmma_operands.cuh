// The operand lists of wgmma.cuh, which inline PTX cannot build by a loop. The sums are operands 3 onward.
#pragma once

/// X(N, the numbers of the two operands after the sums)
#define INLAY_WGMMA_WIDTHS(X)                                                                         \
  X(8, 7, 8)                                                                                          \
  X(16, 11, 12)                                                                                       \
  X(32, 19, 20) X(48, 27, 28) X(64, 35, 36) X(80, 43, 44) X(96, 51, 52) X(112, 59, 60) X(128, 67, 68) \
      X(144, 75, 76) X(160, 83, 84) X(176, 91, 92) X(192, 99, 100) X(208, 107, 108) X(224, 115, 116)  \
          X(240, 123, 124) X(256, 131, 132)

#define INLAY_WGMMA_NAMES_8 "%3, %4, %5, %6"
#define INLAY_WGMMA_NAMES_16 INLAY_WGMMA_NAMES_8 ", %7, %8, %9, %10"
#define INLAY_WGMMA_NAMES_32 INLAY_WGMMA_NAMES_16 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define INLAY_WGMMA_NAMES_48 INLAY_WGMMA_NAMES_32 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define INLAY_WGMMA_NAMES_64 INLAY_WGMMA_NAMES_48 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define INLAY_WGMMA_NAMES_80 INLAY_WGMMA_NAMES_64 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define INLAY_WGMMA_NAMES_96 INLAY_WGMMA_NAMES_80 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define INLAY_WGMMA_NAMES_112 INLAY_WGMMA_NAMES_96 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define INLAY_WGMMA_NAMES_128 INLAY_WGMMA_NAMES_112 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define INLAY_WGMMA_NAMES_144 INLAY_WGMMA_NAMES_128 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define INLAY_WGMMA_NAMES_160 INLAY_WGMMA_NAMES_144 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define INLAY_WGMMA_NAMES_176 INLAY_WGMMA_NAMES_160 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define INLAY_WGMMA_NAMES_192 INLAY_WGMMA_NAMES_176 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define INLAY_WGMMA_NAMES_208 INLAY_WGMMA_NAMES_192 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define INLAY_WGMMA_NAMES_224 INLAY_WGMMA_NAMES_208 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define INLAY_WGMMA_NAMES_240 INLAY_WGMMA_NAMES_224 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define INLAY_WGMMA_NAMES_256 INLAY_WGMMA_NAMES_240 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define INLAY_WGMMA_FOUR(c, j) c(d[0][j]), c(d[0][(j) + 1]), c(d[1][j]), c(d[1][(j) + 1])
#define INLAY_WGMMA_EIGHT(c, j) INLAY_WGMMA_FOUR(c, j), INLAY_WGMMA_FOUR(c, (j) + 2)
#define INLAY_WGMMA_SUMS_8(c) INLAY_WGMMA_FOUR(c, 0)
#define INLAY_WGMMA_SUMS_16(c) INLAY_WGMMA_EIGHT(c, 0)
#define INLAY_WGMMA_SUMS_32(c) INLAY_WGMMA_SUMS_16(c), INLAY_WGMMA_EIGHT(c, 4)
#define INLAY_WGMMA_SUMS_48(c) INLAY_WGMMA_SUMS_32(c), INLAY_WGMMA_EIGHT(c, 8)
#define INLAY_WGMMA_SUMS_64(c) INLAY_WGMMA_SUMS_48(c), INLAY_WGMMA_EIGHT(c, 12)
#define INLAY_WGMMA_SUMS_80(c) INLAY_WGMMA_SUMS_64(c), INLAY_WGMMA_EIGHT(c, 16)
#define INLAY_WGMMA_SUMS_96(c) INLAY_WGMMA_SUMS_80(c), INLAY_WGMMA_EIGHT(c, 20)
#define INLAY_WGMMA_SUMS_112(c) INLAY_WGMMA_SUMS_96(c), INLAY_WGMMA_EIGHT(c, 24)
#define INLAY_WGMMA_SUMS_128(c) INLAY_WGMMA_SUMS_112(c), INLAY_WGMMA_EIGHT(c, 28)
#define INLAY_WGMMA_SUMS_144(c) INLAY_WGMMA_SUMS_128(c), INLAY_WGMMA_EIGHT(c, 32)
#define INLAY_WGMMA_SUMS_160(c) INLAY_WGMMA_SUMS_144(c), INLAY_WGMMA_EIGHT(c, 36)
#define INLAY_WGMMA_SUMS_176(c) INLAY_WGMMA_SUMS_160(c), INLAY_WGMMA_EIGHT(c, 40)
#define INLAY_WGMMA_SUMS_192(c) INLAY_WGMMA_SUMS_176(c), INLAY_WGMMA_EIGHT(c, 44)
#define INLAY_WGMMA_SUMS_208(c) INLAY_WGMMA_SUMS_192(c), INLAY_WGMMA_EIGHT(c, 48)
#define INLAY_WGMMA_SUMS_224(c) INLAY_WGMMA_SUMS_208(c), INLAY_WGMMA_EIGHT(c, 52)
#define INLAY_WGMMA_SUMS_240(c) INLAY_WGMMA_SUMS_224(c), INLAY_WGMMA_EIGHT(c, 56)
#define INLAY_WGMMA_SUMS_256(c) INLAY_WGMMA_SUMS_240(c), INLAY_WGMMA_EIGHT(c, 60)
