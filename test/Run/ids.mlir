// RUN: %check-targets
// NOT-ON: gfx942 gfx1100 vulkan (clusters)

module attributes {gpu.container_module} {
  gpu.module @device {
    // Only the launch's last thread prints.
    gpu.func @last() kernel {
      %c0 = arith.constant 0 : index
      %x = gpu.global_id x
      %y = gpu.global_id y
      %z = gpu.global_id z
      %sx = gpu.block_dim x
      %sy = gpu.block_dim y
      %sz = gpu.block_dim z
      %gx = gpu.grid_dim x
      %gy = gpu.grid_dim y
      %gz = gpu.grid_dim z
      %left = affine.apply affine_map<(x, y, z)[sx, sy, sz, gx, gy, gz]
          -> (sx * gx + sy * gy + sz * gz - x - y - z - 3)>(%x, %y, %z)[%sx, %sy, %sz, %gx, %gy, %gz]
      %isLast = arith.cmpi eq, %left, %c0 : index
      scf.if %isLast {
        %tx = gpu.thread_id x
        %ty = gpu.thread_id y
        %tz = gpu.thread_id z
        %bx = gpu.block_id x
        %by = gpu.block_id y
        %bz = gpu.block_id z
        %lane = gpu.lane_id
        %subgroup = gpu.subgroup_id : index
        %count = gpu.num_subgroups : index
        %size = gpu.subgroup_size : index
        gpu.printf "thread %ld %ld %ld, block %ld %ld %ld, lane %ld of %ld, subgroup %ld of %ld\n",
            %tx, %ty, %tz, %bx, %by, %bz, %lane, %size, %subgroup, %count
            : index, index, index, index, index, index, index, index, index, index
      }
      gpu.return
    }

    gpu.func @clustered() kernel {
      %c4 = arith.constant 4 : index
      %block = gpu.block_id x
      %isFifth = arith.cmpi eq, %block, %c4 : index
      scf.if %isFifth {
        %cluster = gpu.cluster_id x
        %clusters = gpu.cluster_dim x
        %within = gpu.cluster_block_id x
        %size = gpu.cluster_dim_blocks x
        gpu.printf "cluster %ld of %ld, block %ld of %ld\n", %cluster, %clusters, %within, %size
            : index, index, index, index
      }
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c1024 = arith.constant 1024 : index
    // CHECK: thread 4 2 6, block 1 2 3, lane 8 of 32, subgroup 3 of 4
    gpu.launch_func @device::@last blocks in (%c2, %c3, %c4) threads in (%c5, %c3, %c7)
    // CHECK-NEXT: thread 0 1023 0, block 0 0 0, lane 31 of 32, subgroup 31 of 32
    gpu.launch_func @device::@last blocks in (%c1, %c1, %c1) threads in (%c1, %c1024, %c1)
    // An empty grid runs nothing.
    gpu.launch_func @device::@last blocks in (%c0, %c1, %c1) threads in (%c4, %c1, %c1)

    // Sizes that only the run knows.
    // CHECK-NEXT: thread 0 0 0, block 0 0 0, lane 0 of 32, subgroup 0 of 1
    // CHECK-NEXT: thread 5 1 5, block 5 0 0, lane 7 of 32, subgroup 2 of 3
    scf.for %n = %c1 to %c7 step %c5 {
      %rows = arith.minui %n, %c2 : index
      gpu.launch_func @device::@last blocks in (%n, %c1, %c1) threads in (%n, %rows, %n)
    }

    // CHECK-NEXT: cluster 1 of 2, block 1 of 3
    gpu.launch_func @device::@clustered clusters in (%c3, %c1, %c1)
        blocks in (%c6, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}
