// RUN: %check-targets
// NOT-ON: vulkan (i128)

!view = memref<2xi16, strided<[?], offset: ?>>

// CHECK: 1 -3 2.5 -3 -3 -3
// CHECK-NEXT: ( -3, -3, -3 )
// CHECK-NEXT: 15
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %data = memref.alloc() : memref<8xi16>
  affine.for %i = 0 to 8 {
    %value = affine.apply affine_map<(i) -> (6 * i - 3)>(%i)
    %short = arith.index_cast %value : index to i16
    affine.store %short, %data[%i] : memref<8xi16>
  }
  // Loaded, so that they are passed and not folded into the kernel.
  %x = memref.load %data[%c0] : memref<8xi16>
  %bit = arith.trunci %x : i16 to i1
  %byte = arith.trunci %x : i16 to i8
  %brain = arith.sitofp %x : i16 to bf16
  %double = arith.sitofp %x : i16 to f64
  %wide = arith.extsi %x : i16 to i128
  %vector = vector.broadcast %x : i16 to vector<2x3xi16>
  %half = arith.constant 2.5 : f16
  %part = memref.subview %data[1] [2] [2] : memref<8xi16> to memref<2xi16, strided<[2], offset: 1>>
  %view = memref.cast %part : memref<2xi16, strided<[2], offset: 1>> to !view
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%d %d %g %g %g %ld\n", %bit, %byte, %half, %brain, %double, %wide
        : i1, i8, f16, bf16, f64, i128
    %row = vector.extract %vector[1] : vector<3xi16> from vector<2x3xi16>
    vector.print %row : vector<3xi16>
    %element = memref.load %view[%c1] : !view
    vector.print %element : i16
    gpu.terminator
  }
  return
}
