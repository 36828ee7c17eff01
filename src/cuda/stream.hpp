// Streams and events, in the current context.
#pragma once

#include <memory>

#include "cuda/device.hpp"

namespace inlay::detail::cuda {

void synchronize(StreamHandle stream);
bool is_capturing(StreamHandle stream);

/// A stream that does not wait for the default one.
class Stream {
 public:
  Stream();
  StreamHandle handle() const { return handle_.get(); }

 private:
  std::shared_ptr<CUstream_st> handle_;
};

class Event {
 public:
  Event();
  void record(StreamHandle stream);
  /// Waits for this event.
  double milliseconds_since(const Event& start) const;

 private:
  std::shared_ptr<CUevent_st> handle_;
};

}  // namespace inlay::detail::cuda
