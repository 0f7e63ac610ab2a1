// RUN: %check-targets
// NOT-ON: gfx942 vulkan (32 lanes)
// RUN: heddle run --as sm_75 %s | FileCheck %s
// RUN: heddle run --as sm_100a %s | FileCheck %s

// Prints the values of the second subgroup, which has threads 32 to 39.
func.func private @show(%value: i32) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %i10 = arith.constant 10 : i32
  %i32 = arith.constant 32 : i32
  %subgroup = gpu.subgroup_id : index
  %shows = arith.cmpi eq, %subgroup, %c1 : index
  scf.if %shows {
    %lane = gpu.lane_id
    %isLast = arith.cmpi eq, %lane, %c7 : index
    %separator = arith.select %isLast, %i10, %i32 : i32
    gpu.printf "%d%c", %value, %separator : i32, i32
  }
  return
}

func.func private @showValid(%value: i32, %valid: i1) {
  %i0 = arith.constant 0 : i32
  %shown = arith.select %valid, %value, %i0 : i32
  call @show(%shown) : (i32) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  %i5 = arith.constant 5 : i32
  %i8 = arith.constant 8 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %ti = arith.index_cast %t : index to i32
    // CHECK: 35 34 33 32 39 38 37 36
    %xor:2 = gpu.shuffle xor %ti, %i3, %i8 : i32
    func.call @showValid(%xor#0, %xor#1) : (i32, i1) -> ()
    // CHECK-NEXT: 0 0 32 33 34 35 36 37
    %up:2 = gpu.shuffle up %ti, %i2, %i8 : i32
    func.call @showValid(%up#0, %up#1) : (i32, i1) -> ()
    // CHECK-NEXT: 34 35 36 0 0 0 0 0
    %down:2 = gpu.shuffle down %ti, %i2, %i5 : i32
    func.call @showValid(%down#0, %down#1) : (i32, i1) -> ()
    // CHECK-NEXT: 32 35 38 33 36 39 34 37
    %triple = arith.muli %ti, %i3 : i32
    %source = arith.remui %triple, %i8 : i32
    %idx:2 = gpu.shuffle idx %ti, %source, %i8 : i32
    func.call @showValid(%idx#0, %idx#1) : (i32, i1) -> ()
    // CHECK-NEXT: 35 36 37 38 39 32 33 34
    %rotated:2 = gpu.rotate %ti, 3, 8 : i32
    func.call @showValid(%rotated#0, %rotated#1) : (i32, i1) -> ()
    // CHECK-NEXT: 37 37 37 37 37 37 37 37
    %fifth = gpu.subgroup_broadcast %ti, specific_lane %i5 : i32
    func.call @show(%fifth) : (i32) -> ()

    // CHECK-NEXT: 284 284 284 284 284 284 284 284
    %sum = gpu.subgroup_reduce add %ti uniform : (i32) -> i32
    func.call @show(%sum) : (i32) -> ()
    // CHECK-NEXT: 66 68 66 68 74 76 74 76
    %pairs = gpu.subgroup_reduce add %ti cluster(size = 2, stride = 2) : (i32) -> i32
    func.call @show(%pairs) : (i32) -> ()
    // CHECK-NEXT: 105 105 105 105 117 117 117 117
    %both = vector.from_elements %ti, %triple : vector<2xi32>
    %most = gpu.subgroup_reduce maxsi %both cluster(size = 4) : (vector<2xi32>) -> vector<2xi32>
    %second = vector.extract %most[1] : i32 from vector<2xi32>
    func.call @show(%second) : (i32) -> ()

    // The odd threads sum themselves, and the even ones find their first.
    // CHECK-NEXT: 32 144 32 144 32 144 32 144
    %odd = arith.trunci %ti : i32 to i1
    %apart = scf.if %odd -> i32 {
      %odds = gpu.subgroup_reduce add %ti : (i32) -> i32
      scf.yield %odds : i32
    } else {
      %first = gpu.subgroup_broadcast %ti, first_active_lane : i32
      scf.yield %first : i32
    }
    func.call @show(%apart) : (i32) -> ()
    gpu.terminator
  }
  return
}
