// Ends the run with one error message.

#ifndef HEDDLE_RUNTIME_DIAGNOSTICS_H
#define HEDDLE_RUNTIME_DIAGNOSTICS_H

namespace heddle::runtime {

/// What heddleRunMain knows of the program.
struct Program {
  /// Stands in for a null `where`.
  const char *where = nullptr;
  void (*showSource)(const char *where) = nullptr;
};

void setProgram(Program program);

/// Reports an error and exits with status 1, or else ends the thread's Call.
[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void
fail(const char *where, const char *format, ...);

/// The steps of `fail`, for an error with notes. They allocate nothing, so a
/// signal handler may use them. Only one thread returns from `beginError`.
[[gnu::format(printf, 2, 3)]] void beginError(const char *where,
                                              const char *format, ...);
[[gnu::format(printf, 2, 3)]] void addNote(const char *where,
                                           const char *format, ...);
[[noreturn]] void endError();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_DIAGNOSTICS_H
