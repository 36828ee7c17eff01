#include "cuda/stream.hpp"

#include "cuda/driver.hpp"

namespace inlay::detail::cuda {

void synchronize(StreamHandle stream) {
  const RelaxedCapture relaxed;
  check(driver().cuStreamSynchronize(stream), "finish the GPU's work");
}

bool is_capturing(StreamHandle stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check(driver().cuStreamIsCapturing(stream, &status), "read the stream's state");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Stream::Stream() {
  CUstream made = nullptr;
  check(driver().cuStreamCreate(&made, CU_STREAM_NON_BLOCKING), "create a stream");
  handle_.reset(made, driver().cuStreamDestroy);
}

Event::Event() {
  CUevent made = nullptr;
  check(driver().cuEventCreate(&made, CU_EVENT_DEFAULT), "create an event");
  handle_.reset(made, driver().cuEventDestroy);
}

void Event::record(StreamHandle stream) {
  check(driver().cuEventRecord(handle_.get(), stream), "record an event");
}

double Event::milliseconds_since(const Event& start) const {
  check(driver().cuEventSynchronize(handle_.get()), "finish the GPU's work");
  float milliseconds = 0;
  check(driver().cuEventElapsedTime(&milliseconds, start.handle_.get(), handle_.get()), "time two events");
  return milliseconds;
}

}  // namespace inlay::detail::cuda
