// RUN: heddle-opt %s %begin-passes heddle-simplify %end-passes | FileCheck %s

gpu.module @device {
  // Upstream drops both casts.
  // CHECK-LABEL: @narrow_and_back
  // CHECK: %[[BYTE:.*]] = arith.index_cast %arg0 : index to i8
  // CHECK: arith.index_cast %[[BYTE]] : i8 to index
  gpu.func @narrow_and_back(%i: index) kernel {
    %byte = arith.index_cast %i : index to i8
    %back = arith.index_cast %byte : i8 to index
    heddle.call "use"(%back) : (index) -> ()
    gpu.return
  }

  // CHECK-LABEL: @common
  // CHECK: %[[SQUARE:.*]] = arith.muli
  // CHECK-NEXT: heddle.call "use"(%[[SQUARE]], %[[SQUARE]])
  gpu.func @common(%i: index) kernel {
    %c0 = arith.constant 0 : index
    %a = arith.muli %i, %i : index
    %b = arith.muli %i, %i : index
    %c = arith.addi %b, %c0 : index
    heddle.call "use"(%a, %c) : (index, index) -> ()
    gpu.return
  }
}
