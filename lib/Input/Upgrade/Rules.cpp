// Old syntax that takes more than a new name. Pattern.h explains the notation.

#include "Rules.h"

#include "Hooks.h"

namespace heddle::input {

// clang-format off
static constexpr Rule kOpRules[] = {
  // Functions and modules.
  {R"("builtin.module_terminator"|"gpu.module_end" () : () -> ())", ""},
  {"builtin.module_terminator|gpu.module_end", ""},
  {R"("module")", R"("builtin.module")"},
  {R"("func.func"|"gpu.func" () $body {$a... type = $b...})",
   "$head() $body {$a function_type = $b}"},
  {R"("func.func"() ({}) {$entries...})",
   R"($head() ({}) {$entries, sym_visibility = "private"})", lacksVisibility},
  {"func.func ~private ~public ~nested $rest...", "func.func private $rest",
   isOldDeclaration},
  {"arith.constant $value", "func.constant $value", isSymbolValue},
  {R"("arith.constant"() {value = $value})",
   R"("func.constant"() {value = $value})", isSymbolValue},

  // The standard dialect.
  {"arith.constant [$parts...]", "complex.constant [$parts]"},
  {R"(arith.cmpi|arith.cmpf "$predicate")", "$head $predicate"},
  {R"("memref.alloc"($sizes...) $attrs : $inputs -> !t)",
   "memref.alloc($sizes) $attrs : !t", lacksSegmentSizes},
  {R"("memref.alloca"($sizes...) $attrs : $inputs -> !t)",
   "memref.alloca($sizes) $attrs : !t", lacksSegmentSizes},
  {R"("cf.cond_br"(%c)[$yes, $no] : (i1) -> ())", "cf.cond_br %c, $yes, $no"},
  {R"("memref.dim"(%m) {index = #n $type...} : (!t) -> $result)",
   "memref.dim %m, #n : !t"},
  {"memref.dim %m, #n",
   "%dim = arith.constant #n : index; memref.dim %m, %dim"},
  {"memref.dim %m, %i : !t", "tensor.dim %m, %i : !t", isTensor},
  {"memref.rank %m : !t", "tensor.rank %m : !t", isTensor},
  {"memref.view %m[]",
   "%shift = arith.constant 0 : index; memref.view %m[%shift]"},
  {R"(memref.atomic_rmw "$kind")", "$head $kind"},
  {"memref.atomic_rmw maxf", "$head maximumf"},
  {"memref.atomic_rmw minf", "$head minimumf"},
  {"bufferization.to_tensor %m $flags... : !t ~to",
   "$head %m $flags : !t to !r", bindTensorType},
  {"bufferization.to_buffer %v $flags... : !t ~to",
   "$head %v $flags : !r to !t", bindTensorType},
  {"memref.tensor_store %v, %m : !t",
   "bufferization.materialize_in_destination %v in writable %m "
   ": (!r, !t) -> ()", bindTensorType},

  // Loops.
  {"scf.parallel $rest...", "$head $rest", mergeReductions},
  {"scf.yield", "scf.reduce", nullptr, "scf.parallel"},
  {R"("scf.yield"())", R"("scf.reduce"())", nullptr, "scf.parallel"},
  {"affine.parallel $bounds... reduce ($kinds...)",
   "$head $bounds reduce ($kinds)", renameAtomicKinds},

  // Kernels and launches.
  {"module $name attributes {gpu.kernel_module}", "gpu.module $name"},
  {"module attributes {gpu.kernel_module}", "gpu.module $name", bindModuleName},
  {"module $name attributes {$entries...}",
   "gpu.module $name attributes {$entries}", takeKernelModuleAttribute},
  {"func.func $signature... attributes {gpu.kernel}",
   "gpu.func $signature kernel", nullptr, "gpu.module"},
  {"func.func $signature... attributes {$entries...}",
   "gpu.func $signature kernel attributes {$entries}", takeKernelAttribute,
   "gpu.module"},
  {"gpu.func $signature... attributes $attrs kernel",
   "gpu.func $signature kernel attributes $attrs"},
  {"gpu.func $signature... attributes {$a... gpu.known_block_size $b...}",
   "gpu.func $signature attributes {$a known_block_size $b}"},
  {"gpu.func $signature... attributes {$a... gpu.known_grid_size $b...}",
   "gpu.func $signature attributes {$a known_grid_size $b}"},
  {"func.return", "gpu.return", nullptr, "gpu.func"},
  {R"("func.return")", R"("gpu.return")", nullptr, "gpu.func"},
  {"gpu.return|func.return", "gpu.terminator", nullptr, "gpu.launch"},
  {R"("gpu.return")", R"("gpu.terminator")", nullptr, "gpu.launch"},
  {"gpu.launch $sizes... args($arguments...) $rest...",
   "gpu.launch $sizes $rest", inlineLaunchArguments},
  {R"("gpu.launch"($operands...) $body $attrs)",
   R"("gpu.launch"($operands) $body {$entries})", bindLaunchSegments},
  {R"("gpu.launch_func"(%gx, %gy, %gz, %bx, %by, %bz $operands...)
        {$entries...} : ($types...) -> ())",
   "gpu.launch_func $kernel blocks in (%gx, %gy, %gz) "
   "threads in (%bx, %by, %bz) $args", bindKernelAndArguments},

  // Ops inside kernels.
  {R"("gpu.thread_id"() {dimension = "$d"} : () -> $t)", "gpu.thread_id $d"},
  {R"("gpu.block_id"() {dimension = "$d"} : () -> $t)", "gpu.block_id $d"},
  {R"("gpu.block_dim"() {dimension = "$d"} : () -> $t)", "gpu.block_dim $d"},
  {R"("gpu.grid_dim"() {dimension = "$d"} : () -> $t)", "gpu.grid_dim $d"},
  {R"("gpu.all_reduce"(%v) ({}) {op = "$kind"})", "gpu.all_reduce $kind %v {}"},
  {R"("gpu.all_reduce"(%v) {op = "$kind"})", "gpu.all_reduce $kind %v {}"},
  {"gpu.all_reduce $kind %v $rest... : (!t)", "$head $kind %v $rest : (!t)",
   bindUnsignedKind},
  {"gpu.subgroup_reduce $kind %v $rest... : (!t)",
   "$head $kind %v $rest : (!t)", bindSignedKind},
  {R"("gpu.shuffle"(%v, %offset, %width) {mode = "$mode"}
        : (!t, i32, i32) -> $r)",
   "gpu.shuffle $mode %v, %offset, %width : !t"},
  {"gpu.shuffle %v, %offset, %width $mode : !t",
   "gpu.shuffle $mode %v, %offset, %width : !t"},
  {"gpu.rotate %v, %offset, %width", "gpu.rotate %v, #o, #w",
   bindRotateLiterals},
  {"gpu.printf $format %v", "gpu.printf $format, %v"},
  {"gpu.printf $format {$entries...} %v", "gpu.printf $format {$entries}, %v"},
  {"gpu.subgroup_mma_compute $operands... : !a, !b, !c -> !d",
   "$head $operands : !a, !b -> !d"},
  {R"(gpu.subgroup_mma_elementwise $operands... {operation = "$kind"})",
   "$head $kind $operands", lowercaseKind},
  {"vector.yield", "gpu.yield", nullptr, "gpu.warp_execute_on_lane_0"},

  // Barriers in shared memory, which came singly before they came in groups.
  {"nvgpu.mbarrier.init|nvgpu.mbarrier.arrive|nvgpu.mbarrier.arrive.expect_tx|"
   "nvgpu.mbarrier.arrive.nocomplete|nvgpu.mbarrier.test.wait|"
   "nvgpu.mbarrier.try_wait.parity %barrier ~[]",
   "%first = arith.constant 0 : index; $head %barrier[%first]"},
  {"nvgpu.tma.async.load %map[$position...], %barrier to",
   "%first = arith.constant 0 : index; "
   "$head %map[$position], %barrier[%first] to"},
  {"nvgpu.mbarrier.try_wait.parity %barrier[%i], %phase",
   "%odd = arith.index_cast %phase : index to i1; $head %barrier[%i], %odd",
   isIndexPhase},

  // Vectors.
  {R"("vector.splat"(%v) : ($input...) -> !t)", "vector.splat %v : !t"},
  {"vector.splat %v : !t", "tensor.splat %v : !t", isTensor},
  {"vector.splat %v : !t", "vector.broadcast %v : !e to !t", bindElementType},
  {"vector.extractelement %v[%i : index]", "vector.extract %v[%i]"},
  {"vector.extractelement %v[%i : !i]",
   "%lane = arith.index_castui %i : !i to index; vector.extract %v[%lane]"},
  {"vector.extractelement %v[]", "vector.extract %v[]"},
  {"vector.insertelement %e, %v[%i : index] : !t",
   "vector.insert %e, %v[%i] : !e into !t", bindElementType},
  {"vector.insertelement %e, %v[%i : !i] : !t",
   "%lane = arith.index_castui %i : !i to index; "
   "vector.insert %e, %v[%lane] : !e into !t", bindElementType},
  {"vector.insertelement %e, %v[] : !t", "vector.insert %e, %v[] : !e into !t",
   bindElementType},
  {"vector.extract|vector.insert|vector.shuffle|llvm.extractvalue|"
   "llvm.insertvalue $operands... [$position...]",
   "$head $operands[$position]", dropPositionTypes},
  {"vector.extract %v[$position...] $attrs : !t ~from",
   "vector.extract %v[$position] $attrs : !r from !t", bindExtractedType},
  {"llvm.intr.matrix.transpose %v $attrs : !t ->", "$head %v $attrs : !t into"},
  {R"(vector.reduction "$kind")", "$head <$kind>"},
  {"vector.multi_reduction #vector.kind<$kind>", "$head <$kind>"},
  {"vector.reduction|vector.multi_reduction|vector.scan "
   "<$kind> $operands... : !t",
   "$head <$kind>$operands : !t", bindSignedKind},
  {"vector.multi_reduction <$kind>, %v [$dimensions...] : !t to !r",
   "%init = arith.constant $identity : !r; "
   "$head <$kind>, %v, %init [$dimensions] : !t to !r", bindIdentity},
  {"vector.outerproduct|vector.contract "
   "$operands... {kind = #vector.kind<$kind>} : !t",
   "$head $operands {kind = #vector.kind<$kind>} : !t", bindSignedKind},
  {"vector.maskedload|vector.expandload %m, %mask",
   "%start = arith.constant 0 : index; $head %m[%start], %mask"},
  {"vector.maskedstore|vector.compressstore %m, %mask, %v : !a, !b into !m",
   "%start = arith.constant 0 : index; "
   "$head %m[%start], %mask, %v : !m, !a, !b"},
  {"vector.gather %m, %indices, %mask, %v : (!m, !a, !b, !v) -> !r",
   "$head %m[%indices], %mask, %v : !m, !a, !b, !v into !r"},
  {"vector.scatter %m, %indices, %mask, %v : !a, !b, !v into !m",
   "$head %m[%indices], %mask, %v : !m, !a, !b, !v"},
  {"vector.gather|vector.scatter %m[%indices], %mask",
   "%start = arith.constant 0 : index; $head %m[%start][%indices], %mask"},

  // Linalg and reshapes.
  {"linalg.fill(%m, %v) $attrs : !t, !e", "linalg.fill(%v, %m) $attrs : !e, !t",
   isShaped},
  {"linalg.fill|linalg.copy (%a, %b) $attrs : !a, !b",
   "$head $attrs ins(%a : !a) outs(%b : !b)", lacksPermutation},
  {"linalg.matmul|linalg.matvec|linalg.vecmat|linalg.dot|linalg.batch_matmul "
   "(%a, %b, %c) $attrs : !a, !b, !c",
   "$head $attrs ins(%a, %b : !a, !b) outs(%c : !c)"},
  {"linalg.matmul|linalg.matvec|linalg.vecmat|linalg.dot|linalg.batch_matmul "
   "%a, %b, %c $attrs : (!a, !b, !c)",
   "$head $attrs ins(%a, %b : !a, !b) outs(%c : !c)"},
  {"linalg.matmul_transpose_a",
   "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, "
   "affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]"},
  {"linalg.matmul_transpose_b",
   "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, "
   "affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"},
  {"linalg.elemwise_unary|linalg.elemwise_binary {fun = $enum<$kind>}",
   "linalg.elementwise kind=#linalg.elementwise_kind<$kind>"},
  {"linalg.generic|linalg.indexed_generic $trait ~ins ~outs $operands... "
   "{$body...} $attrs : $rest...",
   "$head $trait $ins $outs {$body} $rest", bindInsAndOuts},
  {"linalg.indexed_generic $trait $operands... "
   "{$label($arguments...): $body...}",
   "linalg.generic $trait $operands {$label($arguments): $indices $body}",
   bindIndexOps},
  {R"("linalg.generic"($operands...) $body {$entries...})",
   "$head($operands) $body {$entries}", upgradeGenericAttributes},
  {"linalg.reshape %m [$groups...] : !t into !r",
   "$name %m [$groups] : !t into !r", bindReshape},
  {"memref.expand_shape %m [$groups...] $attrs : !t into !r",
   "$setup; $head %m [$groups] output_shape [$shape] $attrs : !t into !r",
   bindOutputShape},

  // Typed pointers: the ops take over the type that the pointer loses.
  {"llvm.load %p $attrs : !p ~->", "llvm.load %p $attrs : !p -> !e",
   bindPointee},
  {"llvm.store %v, %p $attrs : !p", "llvm.store %v, %p $attrs : !e, !p",
   bindPointee},
  {"llvm.getelementptr $operands... : (!p, $indices...) -> !r",
   "$head $operands : (!p, $indices) -> !r, !e", bindPointee},
  {"llvm.getelementptr $operands... : (!p) -> !r",
   "$head $operands : (!p) -> !r, !e", bindPointee},
};

static constexpr Rule kPhraseRules[] = {
  // Types.
  {"= type", "="},
  // This was the identity map, so the same type as one without a layout.
  {", offset: 0, strides: [1]", ""},
  {"offset: 0, strides: [$strides...]", "strided<[$strides]>"},
  {"offset: $offset, strides: [$strides...]",
   "strided<[$strides], offset: $offset>"},
  {R"(!gpu.mma_matrix<$shape..., "DOp">)", R"($head<$shape, "COp">)"},
  {"!nvgpu.mbarrier.barrier", "!nvgpu.mbarrier.group"},
  {"!llvm.ptr|ptr <!t>", "$head"},
  {"!llvm.ptr|ptr <!t, #n>", "$head<#n>"},
  {"!llvm.i1", "i1"},
  {"!llvm.i8", "i8"},
  {"!llvm.i16", "i16"},
  {"!llvm.i32", "i32"},
  {"!llvm.i64", "i64"},
  {"!llvm.half", "f16"},
  {"!llvm.float", "f32"},
  {"!llvm.double", "f64"},

  // Attributes.
  {"operand_segment_sizes = dense<$values> : !t",
   "operandSegmentSizes = array<i32: $values>", expandDenseValues},
  {"operand_segment_sizes =", "operandSegmentSizes ="},
  {"static_offsets|static_sizes|static_strides = [$values...]",
   "$head = array<i64: $values>", renumberDynamicSizes},
  {R"(#gpu<"$text">)", "#gpu<$text>"},
  {"leadDimension = #n ~:", "$head = #n : index"},
  {"leadDimension = #n : i32", "$head = #n : index"},
  {"leadDimension = #n : i64", "$head = #n : index"},
  {"masked = [$values...]", "in_bounds = [$values]", negateValues},
  {"#vector.kind<minf>", "$head<minnumf>"},
  {"#vector.kind<maxf>", "$head<maxnumf>"},

  // SPIR-V, whose prefix `spv` has been replaced by now.
  {"spirv.entry_point_abi = {$entries...}",
   "$head = #spirv.entry_point_abi<$entries>", upgradeSpirvFields},
  {"#spirv.entry_point_abi|#spirv.resource_limits <$entries...>",
   "$head<$entries>", upgradeSpirvFields},
  {"#spirv.target_env<$target... {$entries...}>",
   "$head<$target #spirv.resource_limits<$entries>>", upgradeSpirvFields},
};
// clang-format on

llvm::ArrayRef<Rule> getOpRules() { return kOpRules; }
llvm::ArrayRef<Rule> getPhraseRules() { return kPhraseRules; }

} // namespace heddle::input
