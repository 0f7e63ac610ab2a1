// RUN: heddle run %s --profile 2> %t.report | FileCheck %s --check-prefix=OUTPUT
// RUN: FileCheck %s < %t.report

// A second run, which could come from the cache, reports as much.
// RUN: heddle run %s --profile=%t.json 2>&1 > /dev/null | FileCheck %s
// RUN: %python -m json.tool --compact --sort-keys %t.json | FileCheck %s --check-prefix=TRACE

// RUN: %fails heddle run %s --profile=%t.missing/trace.json | FileCheck %s --check-prefix=UNWRITABLE
// RUN: %fails heddle run %s --profile=/dev/full | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: heddle: error: cannot write '

// OUTPUT-COUNT-3: fast
// OUTPUT-NOT: {{.}}

// CHECK: compiled in {{[0-9.]+}} ms, ran in {{[0-9.]+}} ms
// CHECK-NEXT: launches run ms compile ms engine kernel

// TRACE-DAG: {"cat":"compile","dur":{{[^,]+}},"name":"parse","ph":"X","pid":1,"tid":{{[0-9]+}},"ts":
// TRACE-DAG: {"cat":"launch","dur":{{[^,]+}},"name":"a\"b\\c{0}<\ufffd","ph":"X"
// TRACE-DAG: {"cat":"launch","dur":{{[^,]+}},"name":"slow","ph":"X"

module attributes {gpu.container_module} {
  gpu.module @device {
    // CHECK-DAG: {{^ *}}3 {{[0-9. ]+}} vector a"b\c{0}<{{.*}} at {{.*}}profile.mlir:[[@LINE+1]]:5
    gpu.func @"a\"b\\c{0}<\FF"() kernel {
      gpu.printf "fast\n"
      gpu.return
    }

    // CHECK-DAG: {{^ *}}1 {{[0-9. ]+}} reference slow at {{.*}}profile.mlir:[[@LINE+1]]:5
    gpu.func @slow() kernel {
      %one = arith.constant 1 : i32
      %t = gpu.thread_id x
      %size = affine.apply affine_map<(t) -> (t + 1)>(%t)
      // CHECK: profile.mlir:[[@LINE+2]]:{{.*}}: remark: kernel 'slow' runs on the reference engine
      // CHECK-NEXT: {{^ *}}%buffer = memref.alloca
      %buffer = memref.alloca(%size) : memref<?xi32>
      %old = memref.atomic_rmw assign %one, %buffer[%t] : (i32, memref<?xi32>) -> i32
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c3 step %c1 {
      gpu.launch_func @device::@"a\"b\\c{0}<\FF" blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    }
    gpu.launch_func @device::@slow blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
    return
  }
}
