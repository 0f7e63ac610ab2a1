// Functions, calls and branches.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

// CHECK: func.func private @declared(i32) attributes {llvm.emit_c_interface}
func @declared(i32) attributes {llvm.emit_c_interface}
// CHECK: func.func private @already()
func private @already()
// CHECK: func.func @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 }
builtin.func @twice(%x: i32) -> i32 { %y = addi %x, %x : i32 return %y : i32 }

func @calls(%x: i32, %c: i1) {
  // CHECK: %f = constant @twice
  %f = constant @twice : (i32) -> i32
  // CHECK: %g = "func.constant"() {value = @twice}
  %g = "std.constant"() {value = @twice} : () -> ((i32) -> i32)
  // CHECK: {{^}} call @already()
  call @already() : () -> ()
  scf.if %c {
    // CHECK: %h = func.constant @twice
    %h = constant @twice : (i32) -> i32
    // CHECK: func.call @declared(%x)
    call @declared(%x) : (i32) -> ()
    // CHECK: %y = func.call_indirect %f(%x)
    %y = call_indirect %f(%x) : (i32) -> i32
  }
  // CHECK: func.return
  std.return
}

func @branches(%x: i32, %c: i1) {
  // CHECK: cf.assert %c, "store and return"
  assert %c, "store and return"
  // CHECK: cf.cond_br %c, ^a(%x : i32), ^b
  cond_br %c, ^a(%x : i32), ^b
^a(%y: i32):
  // CHECK: cf.br ^b
  br ^b
^b:
  // CHECK: cf.cond_br %c, ^c, ^d
  "std.cond_br"(%c)[^c, ^d] : (i1) -> ()
^c:
  // CHECK: cf.switch %x : i32, [
  switch %x : i32, [
    default: ^d,
    1: ^a(%x : i32)
  ]
^d:
  return
}

// CHECK: module @custom {
// CHECK-NEXT: }
module @custom {
  module_terminator
}

// CHECK: "builtin.module"() ({
"module"() ({
  "func"() ({
    // CHECK: "func.return"()
    "std.return"() : () -> ()
  // CHECK: {sym_name = "defined", function_type = () -> ()}
  }) {sym_name = "defined", type = () -> ()} : () -> ()
  // CHECK: function_type = () -> (), sym_visibility = "private"}
  // CHECK-NEXT: }) : () -> ()
  "func"() ({}) {sym_name = "declared", type = () -> ()} : () -> ()
  "module_terminator"() : () -> ()
}) : () -> ()
