#include "base/platform.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <new>
#include <system_error>

#ifdef _WIN32
#include <malloc.h>
#include <process.h>
#include <windows.h>
#else
#include <pthread.h>
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/memory.hpp"
#include "base/tuning.hpp"

namespace basketry {
namespace {

constexpr size_t kLeastStackBytes = 8 << 20;

}  // namespace

void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

#ifdef _WIN32

void* allocate_fresh(size_t bytes, size_t) {
  void* const memory = _aligned_malloc(round_up(bytes ? bytes : 1, kCacheLine), kCacheLine);
  if (!memory) throw std::bad_alloc();
  return memory;
}

void free_fresh(void* memory) noexcept {
  _aligned_free(memory);
}

double thread_seconds() {
  FILETIME started, ended, in_system, in_program{};
  GetThreadTimes(GetCurrentThread(), &started, &ended, &in_system, &in_program);
  return 1e-7 * (0x1p32 * in_program.dwHighDateTime + in_program.dwLowDateTime);
}

struct Thread::State {
  std::function<void()> work;
  HANDLE handle = nullptr;

  static unsigned __stdcall run(void* state) noexcept {
    static_cast<State*>(state)->work();
    return 0;
  }
};

Thread::Thread(std::function<void()> work) : state_(new State{std::move(work)}) {
  state_->handle =
      reinterpret_cast<HANDLE>(_beginthreadex(nullptr, kLeastStackBytes, State::run, state_.get(),
                                              STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (!state_->handle) throw std::system_error(errno, std::generic_category());
}

Thread::~Thread() {
  WaitForSingleObject(state_->handle, INFINITE);
  CloseHandle(state_->handle);
}

#else

// A huge page is resident as a whole, so only those that will be filled are asked for.
void* allocate_fresh(size_t bytes, size_t used) {
  const size_t huge_bytes = used - used % tuning::kHugePageBytes;
  const size_t alignment = huge_bytes ? tuning::kHugePageBytes : kCacheLine;
  void* memory = std::aligned_alloc(alignment, round_up(std::max<size_t>(bytes, 1), alignment));
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (huge_bytes) madvise(memory, huge_bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_fresh(void* memory) noexcept {
  std::free(memory);
}

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

struct Thread::State {
  std::function<void()> work;
  pthread_t handle{};

  static void* run(void* state) noexcept {
    static_cast<State*>(state)->work();
    return nullptr;
  }
};

Thread::Thread(std::function<void()> work) : state_(new State{std::move(work)}) {
  pthread_attr_t settings;
  size_t usual_stack = 0;
  pthread_attr_init(&settings);
  pthread_attr_getstacksize(&settings, &usual_stack);
  pthread_attr_setstacksize(&settings, std::max(usual_stack, kLeastStackBytes));
  const int error = pthread_create(&state_->handle, &settings, State::run, state_.get());
  pthread_attr_destroy(&settings);
  if (error) throw std::system_error(error, std::generic_category());
}

Thread::~Thread() {
  pthread_join(state_->handle, nullptr);
}

#endif

}  // namespace basketry
