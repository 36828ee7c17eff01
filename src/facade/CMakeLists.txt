inlay_add_part(facade calls.cpp)
inlay_add_library(facade_jobs jobs.cpp LIBRARIES inlay_npy inlay_reference)

inlay_leave_unoptimised(jobs.cpp)
