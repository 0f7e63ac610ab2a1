// Lends the process's worker threads to one launch.

#ifndef HEDDLE_RUNTIME_CPU_TEAM_H
#define HEDDLE_RUNTIME_CPU_TEAM_H

#include <cstdint>

namespace heddle::runtime::cpu {

/// Work that its owner can finish alone, and that others may join at any time.
class SharedWork {
public:
  /// Works until nothing is left to start. A worker always passes the same
  /// number, from 1 up.
  virtual void join(int64_t worker) = 0;

protected:
  ~SharedWork() = default;
};

/// The workers that have been offered some work. It allocates nothing.
class Team {
public:
  Team(SharedWork &work, int64_t wanted) : work(work), wanted(wanted) {}
  Team(const Team &) = delete;
  /// Takes back the offers not yet accepted, and waits for the other workers.
  ~Team();

  /// Offers the work to idle workers until there are enough. Call it now and
  /// then, since other launches give workers back.
  void recruit();

private:
  SharedWork &work;
  int64_t wanted;
  /// No worker from this index up has had an offer.
  int64_t reach = 0;
};

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_TEAM_H
