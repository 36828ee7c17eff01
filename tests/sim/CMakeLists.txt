# What a GPU must do in the same way.
inlay_add_device_test(builtins_test builtins_test.cu launch_test.cu)

# Faulty kernels, whose behaviour on a GPU is undefined.
inlay_add_device_test(faults_test hazards_test.cu hopper_hazards_test.cu hopper_reports_test.cu reports_test.cu ONLY sim)
