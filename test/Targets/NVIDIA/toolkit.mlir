// libdevice and ptxas come from a toolkit or from pip's packages.

// DEFINE: %{build} = heddle build --target cuda %s

// RUN: %fails env CUDA_HOME=%t.none %{build} -o - | FileCheck %s --check-prefix=MISSING

// RUN: rm -rf %t.damaged && mkdir -p %t.damaged/nvvm/libdevice
// RUN: echo nonsense > %t.damaged/nvvm/libdevice/libdevice.10.bc
// RUN: %fails env CUDA_HOME=%t.damaged %{build} -o - | grep 'libdevice: cannot read'

gpu.module @device {
  gpu.func @wave(%cell: memref<f32>) kernel {
    %x = memref.load %cell[] : memref<f32>
    // MISSING: :[[@LINE+1]]:10: error: {{.*}} needs NVIDIA's libdevice: cannot find {{.*}}CUDA_HOME
    %y = math.sin %x : f32
    memref.store %y, %cell[] : memref<f32>
    gpu.return
  }
}
