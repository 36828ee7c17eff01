// A compiler whose code is its source.
#pragma once

namespace inlay::test {

/// By this thread.
long compilations();

}  // namespace inlay::test
