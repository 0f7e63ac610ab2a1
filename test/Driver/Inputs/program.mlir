func.func private @answer() -> i32

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %id = gpu.global_id x
    %isLast = arith.cmpi eq, %id, %c3 : index
    scf.if %isLast {
      gpu.printf "hello from %ld\n", %id : index
    }
    gpu.terminator
  }
  return
}

func.func @integer() -> i32 {
  %x = arith.constant -42 : i32
  return %x : i32
}

func.func @real() -> f32 {
  %x = arith.constant 1.5 : f32
  return %x : f32
}

func.func @ask() -> i32 {
  %x = call @answer() : () -> i32
  return %x : i32
}

func.func @takes(%x: i32) {
  return
}
