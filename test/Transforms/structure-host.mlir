// RUN: heddle-opt %s --heddle-structure-host | FileCheck %s

// CHECK-LABEL: func.func @suspends
// CHECK: async.execute
// CHECK-NEXT: heddle.call "heddleAdoptThread"
// CHECK: scf.while
// CHECK: async.await
func.func @suspends(%n: index, %token: !async.token) {
  %done = async.execute {
    scf.forall (%i) in (%n) {
      async.await %token : !async.token
    }
    async.yield
  }
  return
}

// CHECK-LABEL: func.func @blocks
// CHECK: scf.for {{.*}} step
// CHECK-NEXT: async.await
func.func @blocks(%n: index, %token: !async.token) {
  scf.forall (%i) in (%n) {
    async.await %token : !async.token
  }
  return
}
