// RUN: heddle-opt %s --heddle-tile-loops=sizes=arg0,8 --canonicalize --verify-diagnostics \
// RUN:   | FileCheck %s
// RUN: %fails heddle-opt %s --heddle-tile-loops=sizes=0 | grep 'a tile size is a positive number'

// A dependence of (1, 1) allows it.
// CHECK-LABEL: @forwards
// CHECK: %[[SIZE:.*]] = arith.minsi
// CHECK: scf.for {{.*}} step %[[SIZE]]
// CHECK: scf.for {{.*}} step %c8
// CHECK-COUNT-2: scf.for {{.*}} step %c1
func.func @forwards(%size: index, %a: memref<?x?xf32>, %from: index, %to: index) {
  affine.for %i = %from to %to {
    affine.for %j = 1 to 99 {
      %x = affine.load %a[%i - 1, %j - 1] : memref<?x?xf32>
      affine.store %x, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: @crossed
// CHECK-COUNT-2: scf.for
// CHECK-NOT: scf.for
func.func @crossed(%size: index, %a: memref<100x100xf32>) {
  // expected-warning@+1 {{this nest is not tiled}}
  affine.for %i = 1 to 99 {
    affine.for %j = 1 to 99 {
      // expected-note-re@+1 {{this load may come after the store of the same element at line {{[0-9]+}}, at distance (1, -1)}}
      %x = affine.load %a[%i - 1, %j + 1] : memref<100x100xf32>
      affine.store %x, %a[%i, %j] : memref<100x100xf32>
    }
  }
  return
}

// CHECK-LABEL: @may_alias
// CHECK: scf.if
// CHECK-COUNT-4: scf.for
// CHECK: else
// CHECK-COUNT-2: scf.for
func.func @may_alias(%size: index, %a: memref<100x100xf32>, %b: memref<100x100xf32>) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %x = affine.load %a[%j, %i] : memref<100x100xf32>
      affine.store %x, %b[%i, %j] : memref<100x100xf32>
    }
  }
  return
}
