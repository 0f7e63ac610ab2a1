// unregistered-host-memory and host-access-to-device-memory.

#include "Check/Listeners/Placement.h"

namespace heddle::runtime::check {

void Placement::onForeignAccess(Access &access) {
  bool isHost = access.agent.isHost();
  Finding *finding = report(isHost ? FaultKind::HostAccessToDeviceMemory
                                   : FaultKind::UnregisteredHostMemory,
                            access);
  if (!finding)
    return;
  finding->place.message += isHost ? " of device memory, on the host"
                                   : " of host memory that is not registered";
  finding->advice =
      !isHost ? "call gpu.host_register before the launch, or copy to a "
                "gpu.alloc buffer"
      : access.has(abi::Frees)
          ? "free it with gpu.dealloc"
          : "copy it with gpu.memcpy, or allocate it as host_shared";
}

} // namespace heddle::runtime::check
