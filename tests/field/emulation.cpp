#include "gpu_dense/winograd.cuh"

extern "C" {
#include "tests/field/emulation.h"
}

namespace {

template <int N>
pl::Element<N> load(const pl::Field<N> & /*field*/, const pl_word *words, size_t index = 0) {
  pl::Element<N> x;
  memcpy(&x, words + index * (N / 2), sizeof x);
  return x;
}

// Stores what `compute` makes of the field.
template <typename Compute>
void emulate(const pl_field *f, pl_word *out, Compute compute) {
  pl::with_field(f, [&](auto field) {
    auto result = compute(field);
    memcpy(out, &result, sizeof result);
  });
}

void add(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  emulate(f, out, [&](auto field) { return field.add(load(field, a), load(field, b)); });
}

void sub(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  emulate(f, out, [&](auto field) { return field.sub(load(field, a), load(field, b)); });
}

void to_montgomery(const pl_field *f, pl_word *out, const pl_word *a) {
  emulate(f, out, [&](auto field) { return field.to_montgomery(load(field, a)); });
}

void fold(const pl_field *f, pl_word *out, const int64_t *sums, uint32_t scale) {
  emulate(f, out, [&](auto field) {
    int64_t copy[decltype(field)::kLimbs];
    memcpy(copy, sums, sizeof copy);
    return field.fold(copy, scale);
  });
}

void dot(const pl_field *f, pl_word *out, const pl_word *start, const pl_word *a, const pl_word *b,
         size_t count) {
  emulate(f, out, [&](auto field) {
    pl::Accumulator<decltype(field)::kLimbs> acc;
    memcpy(acc.limb, start, sizeof acc.limb);
    for (size_t i = 0; i < count; i++) acc.addmul(load(field, a, i), load(field, b, i));
    return field.reduce(acc);
  });
}

}  // namespace

const arithmetic device_arithmetic = {add, sub, to_montgomery, fold, dot};

void device_winograd_pair(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  emulate(f, out, [&](auto field) {
    pl::Accumulator<decltype(field)::kLimbs> acc;
    const auto a1 = load(field, a), a2 = load(field, a, 1), b1 = load(field, b),
               b2 = load(field, b, 1);
    pl::add_winograd_pair(field, acc, &a1, &a2, &b1, &b2);
    return field.reduce(acc);
  });
}

void device_mul_limb(const pl_field *f, pl_word *out, const pl_word *a, uint32_t factor) {
  emulate(f, out, [&](auto field) { return field.mul_limb(load(field, a), factor); });
}
