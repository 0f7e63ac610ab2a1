// Each kernel reverses a block's values through memory of another kind.
// RUN: %check-targets

!named = memref<70xi32, #gpu.address_space<workgroup>>
!numbered = memref<70xi32, 3>
!vulkan = memref<70xi32, #spirv.storage_class<Workgroup>>

memref.global "private" @tile : !numbered

func.func private @reverse(%tile: !numbered, %t: index, %b: index) {
  %c69 = arith.constant 69 : index
  %c203 = arith.constant 203 : index
  %id = affine.apply affine_map<(t, b) -> (100 * b + t)>(%t, %b)
  %value = arith.index_cast %id : index to i32
  memref.store %value, %tile[%t] : !numbered
  gpu.barrier
  %mirror = arith.subi %c69, %t : index
  %other = memref.load %tile[%mirror] : !numbered
  %reports = arith.cmpi eq, %id, %c203 : index
  scf.if %reports {
    gpu.printf "%d\n", %other : i32
  }
  return
}

// CHECK-COUNT-6: {{^}}266{{$}}
// CHECK-NEXT: 336 bytes, private 3
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c56 = arith.constant 56 : index
  %c70 = arith.constant 70 : index
  %c203 = arith.constant 203 : index
  %i336 = arith.constant 336 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1)
      workgroup(%tile : !numbered) {
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1)
      workgroup(%named : !named) {
    %tile = memref.memory_space_cast %named : !named to !numbered
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1) {
    %tile = memref.get_global @tile : !numbered
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1) {
    %vulkan = memref.alloc() : !vulkan
    %tile = memref.memory_space_cast %vulkan : !vulkan to !numbered
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1) {
    %tile = memref.alloc() : !numbered
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    memref.dealloc %tile : !numbered
    gpu.terminator
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %i336
      private(%own : memref<2xindex, #gpu.address_space<private>>) {
    %parity = arith.remui %t, %c2 : index
    memref.store %t, %own[%parity] : memref<2xindex, #gpu.address_space<private>>
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %named = memref.view %bytes[%c56][] : memref<?xi8, #gpu.address_space<workgroup>> to !named
    %tile = memref.memory_space_cast %named : !named to !numbered
    func.call @reverse(%tile, %t, %b) : (!numbered, index, index) -> ()
    %id = affine.apply affine_map<(t, b) -> (100 * b + t)>(%t, %b)
    %reports = arith.cmpi eq, %id, %c203 : index
    scf.if %reports {
      %size = memref.dim %bytes, %c0 : memref<?xi8, #gpu.address_space<workgroup>>
      %kept = memref.load %own[%parity] : memref<2xindex, #gpu.address_space<private>>
      gpu.printf "%ld bytes, private %ld\n", %size, %kept : index, index
    }
    gpu.terminator
  }
  return
}
