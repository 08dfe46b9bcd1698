// Atomics, barriers and SIMD groups. One thread runs at a time, and the SIMD functions are only declared.
namespace metal {

enum memory_order { memory_order_relaxed, memory_order_seq_cst };
enum thread_scope { thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };
enum class mem_flags { mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4 };
inline mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

inline void threadgroup_barrier(mem_flags);
inline void simdgroup_barrier(mem_flags) {}
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope) {}
void discard_fragment();
float2 get_sample_position(uint);

template <class T> struct atomic { T held; };

#define M_UPDATE(T, name, formula) \
    inline T atomic_##name##_explicit(atomic<T>* place, T b, memory_order) { \
        T a = place->held; \
        place->held = formula; \
        return a; \
    }
#define M_ATOMIC(T, Wrapping) \
    using atomic_##T = atomic<T>; \
    inline T atomic_load_explicit(const atomic<T>* place, memory_order) { return place->held; } \
    inline void atomic_store_explicit(atomic<T>* place, T b, memory_order) { place->held = b; } \
    inline bool atomic_compare_exchange_weak_explicit(atomic<T>* place, T* expected, T b, memory_order, memory_order) { \
        bool is_equal = place->held == *expected; \
        *expected = place->held; \
        if (is_equal) place->held = b; \
        return is_equal; \
    } \
    M_UPDATE(T, exchange, b) M_UPDATE(T, fetch_add, Wrapping(a) + b) M_UPDATE(T, fetch_sub, Wrapping(a) - b)
#define M_ATOMIC_INTEGER(T) \
    M_ATOMIC(T, uint) M_UPDATE(T, fetch_min, min(a, b)) M_UPDATE(T, fetch_max, max(a, b)) \
    M_UPDATE(T, fetch_and, a & b) M_UPDATE(T, fetch_or, a | b) M_UPDATE(T, fetch_xor, a ^ b)

M_ATOMIC_INTEGER(int) M_ATOMIC_INTEGER(uint) M_ATOMIC(float, float)
using atomic_ulong = atomic<ulong>;
inline void atomic_min_explicit(atomic_ulong* place, ulong b, memory_order) { place->held = min(place->held, b); }
inline void atomic_max_explicit(atomic_ulong* place, ulong b, memory_order) { place->held = max(place->held, b); }

struct simd_vote {
    using vote_t = ulong;
    explicit operator vote_t() const;
};

bool simd_is_first();
bool simd_is_helper_thread();
bool simd_all(bool);
bool simd_any(bool);
simd_vote simd_ballot(bool);

// Neither `bool` nor 64 bits can cross between threads.
template <class T> constexpr bool crosses = __is_arithmetic(T) && !__is_same(T, bool) && sizeof(T) < 8;
template <class T, int N> constexpr bool crosses<vec<T, N>> = crosses<T>;

#define M_ACROSS(name, ...) template <class T> requires crosses<T> T name(T __VA_OPT__(,) __VA_ARGS__);
#define M_REDUCTIONS(group) \
    M_ACROSS(group##_sum) M_ACROSS(group##_product) M_ACROSS(group##_min) M_ACROSS(group##_max) \
    M_ACROSS(group##_and) M_ACROSS(group##_or) M_ACROSS(group##_xor) \
    M_ACROSS(group##_broadcast, ushort) M_ACROSS(group##_shuffle, ushort) M_ACROSS(group##_shuffle_xor, ushort)
M_REDUCTIONS(simd) M_REDUCTIONS(quad)
M_ACROSS(simd_broadcast_first) M_ACROSS(simd_shuffle_up, ushort) M_ACROSS(simd_shuffle_down, ushort)
M_ACROSS(simd_prefix_inclusive_sum) M_ACROSS(simd_prefix_exclusive_sum)
M_ACROSS(simd_prefix_inclusive_product) M_ACROSS(simd_prefix_exclusive_product)

namespace interpolation {
struct perspective;
struct no_perspective;
}

template <class T, class Kind> struct interpolant {
    T interpolate_at_center() const;
    T interpolate_at_centroid() const;
    T interpolate_at_sample(uint) const;
    T interpolate_at_offset(float2) const;
};

}
