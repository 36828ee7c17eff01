inlay_add_device_support(device_array.cu main.cu)
