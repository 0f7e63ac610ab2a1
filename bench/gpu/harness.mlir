// Times a kernel that reads %x and writes %out, and waits for each launch.
// Prints a checksum, then the best seconds per repeat. bundle.py fills in the names.

func.func @launch(%x: memref<${inputs}x$type>, %out: memref<${outputs}x$type>) {
  %c1 = arith.constant 1 : index
  %blocks = arith.constant $blocks : index
  %threads = arith.constant $threads : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    // Upstream's pipeline would pass constants from outside as arguments.
    %zero = arith.constant 0 : index
    %width = arith.constant $threads : index
    %leads = arith.cmpi eq, %tx, %zero : index
$kernel
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c13 = arith.constant 13 : index
  %inputs = arith.constant $inputs : index
  %outputs = arith.constant $outputs : index
  %repeats = arith.constant 6 : index
  %launches = arith.constant $launches : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %nothing = arith.constant 0.0 : f64

  %host_x = memref.alloc() : memref<${inputs}x$type>
  scf.for %i = %c0 to %inputs step %c1 {
    %small = arith.remui %i, %c13 : index
    %n = arith.index_cast %small : index to i32
    %v = $from_i32 %n : i32 to $type
    memref.store %v, %host_x[%i] : memref<${inputs}x$type>
  }
  %t0 = gpu.wait async
  %x, %t1 = gpu.alloc async [%t0] () : memref<${inputs}x$type>
  %out, %t2 = gpu.alloc async [%t1] () : memref<${outputs}x$type>
  %t3 = gpu.memcpy async [%t2] %x, %host_x : memref<${inputs}x$type>, memref<${inputs}x$type>
  gpu.wait [%t3]

  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    %stop = scf.for %l = %c0 to %launches step %c1 iter_args(%last = %start) -> f64 {
      func.call @launch(%x, %out) : (memref<${inputs}x$type>, memref<${outputs}x$type>) -> ()
      %now = func.call @rtclock() : () -> f64
      scf.yield %now : f64
    }
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %host_out = memref.alloc() : memref<${outputs}x$type>
  %t4 = gpu.wait async
  %t5 = gpu.memcpy async [%t4] %host_out, %out : memref<${outputs}x$type>, memref<${outputs}x$type>
  gpu.wait [%t5]
  %sum = scf.for %i = %c0 to %outputs step %c1 iter_args(%total = %nothing) -> f64 {
    %v = memref.load %host_out[%i] : memref<${outputs}x$type>
    %wide = $to_f64 %v : $type to f64
    %small = arith.remui %i, %c7 : index
    %n = arith.index_cast %small : index to i32
    %weight = arith.sitofp %n : i32 to f64
    %next = math.fma %wide, %weight, %total : f64
    scf.yield %next : f64
  }
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
