inlay_add_example(quickstart quickstart.cu)
inlay_add_example(fused_mlp fused_mlp.cu)
inlay_add_example(host_batch host_batch.cpp HOST)
