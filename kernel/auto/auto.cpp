#include "auto/auto.hpp"

namespace basketry {
namespace {

bool has_slow_pext() {
#ifdef BASKETRY_X86
  __builtin_cpu_init();
  return __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
#else
  return true;
#endif
}

}  // namespace

const bool kSlowPext = has_slow_pext();

std::vector<Variant> usable_variants() {
  std::vector<Variant> variants;
#ifdef BASKETRY_X86
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vpopcntdq");
  if (has_avx2 && has_avx512) variants.push_back(avx512_variant);
  if (has_avx2) variants.push_back(avx2_variant);
#endif
  variants.push_back(portable_variant);
  return variants;
}

Variant variant_named(std::string_view name) {
  for (const Variant& variant : usable_variants()) {
    if (variant.name == name) return variant;
  }
  throw std::invalid_argument("this processor cannot run that instruction set");
}

}  // namespace basketry
