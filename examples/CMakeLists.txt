inlay_add_example(quickstart quickstart.cu)
inlay_add_example(fused_mlp fused_mlp.cu)
inlay_add_example(host_batch host_batch.cpp HOST)
inlay_add_example(pipelined_layer pipelined_layer.cu)
