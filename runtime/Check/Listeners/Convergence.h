// barrier-divergence and inactive-lane: threads that are missing where others
// meet.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_CONVERGENCE_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_CONVERGENCE_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Convergence : public Listener {
public:
  using Listener::Listener;

  void onMeeting(const Meeting &meeting);

private:
  void checkAttendance(const Meeting &meeting);
  void checkSources(const Meeting &meeting);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_CONVERGENCE_H
