// invalid-launch and index-overflow: sizes and values past what a GPU takes.

#include "Check/Listeners/Limits.h"

#include "Arguments.h"

#include <utility>

namespace heddle::runtime::check {

using std::to_string;

/// As findLaunchProblem, for what the CPU takes and GPUs do not.
static std::optional<std::string> findGpuProblem(const abi::LaunchShape &shape,
                                                 int64_t staticBytes) {
  if (std::ranges::count(shape.grid, 0))
    return "an empty grid of " + spell(shape.grid) + " blocks";
  if (std::optional<std::string> problem = findGpuShapeProblem(shape))
    return problem;
  if (staticBytes > abi::kMaxGpuStaticBytes)
    return to_string(staticBytes) +
           " bytes of static workgroup memory, but the limit is " +
           to_string(abi::kMaxGpuStaticBytes);
  if (int64_t bytes = staticBytes + shape.dynamicSharedBytes;
      shape.dynamicSharedBytes < 0 || bytes > abi::kMaxGpuWorkgroupBytes)
    return to_string(bytes) +
           " bytes of workgroup memory, but the size must be 0 to " +
           to_string(abi::kMaxGpuWorkgroupBytes);
  return std::nullopt;
}

void Limits::onLaunch(LaunchAttempt &launch) {
  std::optional<std::string> problem =
      findGpuProblem(launch.shape, launch.site.size);
  if (!problem)
    problem = findLaunchProblem(launch.shape);
  if (!problem)
    return;
  launch.isSkipped = true;
  if (Finding *finding =
          world.reports.add({FaultKind::InvalidLaunch, &launch.site})) {
    finding->place.message = std::string("kernel '") + launch.kernel.name +
                             "' is launched with " + *problem;
    finding->advice = std::ranges::count(launch.shape.grid, 0)
                          ? "skip the launch when there is no work"
                          : "stay within the limit; this launch did not run";
  }
}

void Limits::onIndexOverflow(const Site &site, const Agent &agent,
                             int64_t value) {
  if (Finding *finding = world.reports.add({FaultKind::IndexOverflow, &site})) {
    finding->place.thread = describeThread(agent);
    finding->place.message =
        site.text + (" gives " + to_string(value)) + ", which does not fit " +
        (std::in_range<uint32_t>(value) ? "a signed" : "a") + " 32-bit index";
    finding->advice = "compute it in i64, or use --index-bitwidth 64";
  }
}

} // namespace heddle::runtime::check
