// The functions on numbers. Each is a set of plain overloads, so that a call is ambiguous wherever Metal's is.
namespace metal {

// `define(T, V, N, ...)` for a scalar type and each of its vectors.
#define M_FOR_VECTORS(define, T, ...) define(T, T##2, 2, __VA_ARGS__) define(T, T##3, 3, __VA_ARGS__) define(T, T##4, 4, __VA_ARGS__)
#define M_FOR_FLOATS(define, ...) define(half, __VA_ARGS__) define(float, __VA_ARGS__)
#define M_FOR_INTEGERS(define, ...) \
    define(char, __VA_ARGS__) define(uchar, __VA_ARGS__) define(short, __VA_ARGS__) define(ushort, __VA_ARGS__) \
    define(int, __VA_ARGS__) define(uint, __VA_ARGS__) define(long, __VA_ARGS__) define(ulong, __VA_ARGS__)
#define M_LANES(Result, N, formula) { Result r; for (int i = 0; i < N; i++) r[i] = formula; return r; }

#define M_VECTOR1(T, V, N, name) inline V name(V a) M_LANES(V, N, name(a[i]))
#define M_VECTOR2(T, V, N, name) inline V name(V a, V b) M_LANES(V, N, name(a[i], b[i]))
#define M_VECTOR3(T, V, N, name) inline V name(V a, V b, V c) M_LANES(V, N, name(a[i], b[i], c[i]))
#define M_VECTOR_TEST(T, V, N, name) inline bool##N name(V a) M_LANES(bool##N, N, name(a[i]))
#define M_ONE(T, name, formula) inline T name(T a) { return formula; } M_FOR_VECTORS(M_VECTOR1, T, name)
#define M_TWO(T, name, formula) inline T name(T a, T b) { return formula; } M_FOR_VECTORS(M_VECTOR2, T, name)
#define M_THREE(T, name, formula) inline T name(T a, T b, T c) { return formula; } M_FOR_VECTORS(M_VECTOR3, T, name)
#define M_FLOAT_TEST(T, name) inline bool name(T a) { return __builtin_##name(float(a)); } M_FOR_VECTORS(M_VECTOR_TEST, T, name)
#define M_LIBM(name) M_FOR_FLOATS(M_ONE, name, __builtin_##name(double(a)))

M_LIBM(acos) M_LIBM(acosh) M_LIBM(asin) M_LIBM(asinh) M_LIBM(atan) M_LIBM(atanh) M_LIBM(ceil) M_LIBM(cos) M_LIBM(cosh) M_LIBM(exp) M_LIBM(exp2)
M_LIBM(floor) M_LIBM(log) M_LIBM(log2) M_LIBM(rint) M_LIBM(round) M_LIBM(sin) M_LIBM(sinh) M_LIBM(sqrt) M_LIBM(tan) M_LIBM(tanh) M_LIBM(trunc)
M_FOR_FLOATS(M_FLOAT_TEST, isnan) M_FOR_FLOATS(M_FLOAT_TEST, isinf)
M_FOR_FLOATS(M_ONE, abs, __builtin_fabs(a))
M_FOR_FLOATS(M_ONE, rsqrt, 1 / __builtin_sqrt(a))
M_FOR_FLOATS(M_ONE, fract, a - floor(a))
M_FOR_FLOATS(M_ONE, sign, a > 0 ? 1 : a < 0 ? -1 : 0)
M_FOR_FLOATS(M_ONE, dfdx, 0) M_FOR_FLOATS(M_ONE, dfdy, 0) M_FOR_FLOATS(M_ONE, fwidth, 0)
M_FOR_FLOATS(M_TWO, atan2, __builtin_atan2(a, b))
M_FOR_FLOATS(M_TWO, fmod, __builtin_fmod(a, b))
M_FOR_FLOATS(M_TWO, powr, __builtin_pow(a, b))
M_FOR_FLOATS(M_TWO, fmin, __builtin_fmin(a, b)) M_FOR_FLOATS(M_TWO, min, fmin(a, b))
M_FOR_FLOATS(M_TWO, fmax, __builtin_fmax(a, b)) M_FOR_FLOATS(M_TWO, max, fmax(a, b))
M_FOR_FLOATS(M_TWO, step, b < a ? 0 : 1)
M_FOR_FLOATS(M_THREE, clamp, min(max(a, b), c))
M_FOR_FLOATS(M_ONE, saturate, __builtin_fmin(__builtin_fmax(a, 0), 1))
M_FOR_FLOATS(M_THREE, fma, __builtin_fma(a, b, c))
M_FOR_FLOATS(M_THREE, mix, a + (b - a) * c)
template <class T> T hermite(T t) { return t * t * (3 - 2 * t); }
M_FOR_FLOATS(M_THREE, smoothstep, hermite(saturate((c - a) / (b - a))))

template <class T> constexpr int width = 8 * sizeof(T);
template <class T> ulong bits_of(T a) { return ulong(a) << (64 - width<T>) >> (64 - width<T>); }
M_FOR_INTEGERS(M_ONE, abs, a < 0 ? -a : a)
M_FOR_INTEGERS(M_ONE, popcount, __builtin_popcountl(bits_of(a)))
M_FOR_INTEGERS(M_ONE, clz, a ? __builtin_clzl(bits_of(a)) - (64 - width<decltype(a)>) : width<decltype(a)>)
M_FOR_INTEGERS(M_ONE, ctz, a ? __builtin_ctzl(bits_of(a)) : width<decltype(a)>)
M_FOR_INTEGERS(M_ONE, reverse_bits, __builtin_bitreverse64(bits_of(a)) >> (64 - width<decltype(a)>))
M_FOR_INTEGERS(M_TWO, min, a < b ? a : b)
M_FOR_INTEGERS(M_TWO, max, a < b ? b : a)
M_FOR_INTEGERS(M_TWO, mulhi, (unsigned __int128)a * (unsigned __int128)b >> width<decltype(a)>)
M_FOR_INTEGERS(M_THREE, clamp, min(max(a, b), c))
M_TWO(uint, addsat, a + b < a ? ~0u : a + b)

#define M_VECTOR_FIELDS(T, V, N, _) \
    inline V extract_bits(V a, uint offset, uint count) M_LANES(V, N, extract_bits(a[i], offset, count)) \
    inline V insert_bits(V a, V b, uint offset, uint count) M_LANES(V, N, insert_bits(a[i], b[i], offset, count))
#define M_FIELDS(T, _) \
    inline T extract_bits(T a, uint offset, uint count) { \
        return count ? T(bits_of(a) << (width<T> - offset - count)) >> (width<T> - count) : 0; \
    } \
    inline T insert_bits(T a, T b, uint offset, uint count) { \
        return count ? a ^ ((a ^ bits_of(b) << offset) & ~0ul >> (64 - count) << offset) : a; \
    } \
    M_FOR_VECTORS(M_VECTOR_FIELDS, T, _)
M_FOR_INTEGERS(M_FIELDS, _)

#define M_VECTOR_SELECT(T, V, N, _) inline V select(V a, V b, bool##N c) M_LANES(V, N, c[i] ? b[i] : a[i])
#define M_SELECT(T, _) inline T select(T a, T b, bool c) { return c ? b : a; } M_FOR_VECTORS(M_VECTOR_SELECT, T, _)
M_FOR_FLOATS(M_SELECT, _) M_FOR_INTEGERS(M_SELECT, _) M_SELECT(bool, _)

inline bool any(bool a) { return a; }
inline bool all(bool a) { return a; }
template <int N> bool any(vec<bool, N> a) { for (int i = 0; i < N; i++) if (a[i]) return true; return false; }
template <int N> bool all(vec<bool, N> a) { return !any(!a); }

#define M_GEOMETRY(T, V, N, _) \
    inline T dot(V a, V b) { T sum = a[0] * b[0]; for (int i = 1; i < N; i++) sum += a[i] * b[i]; return sum; } \
    inline T length(V a) { return sqrt(dot(a, a)); } \
    inline T distance(V a, V b) { return length(a - b); } \
    inline V normalize(V a) { return a / length(a); } \
    inline V faceforward(V normal, V incident, V reference) { return dot(reference, incident) < 0 ? normal : -normal; } \
    inline V reflect(V incident, V normal) { return incident - 2 * dot(normal, incident) * normal; } \
    inline V refract(V incident, V normal, T ratio) { \
        T cosine = dot(normal, incident), k = 1 - ratio * ratio * (1 - cosine * cosine); \
        return k < 0 ? V(0) : ratio * incident - (ratio * cosine + sqrt(k)) * normal; \
    } \
    inline V ldexp(V a, int##N b) M_LANES(V, N, ldexp(a[i], b[i])) \
    inline V frexp(V a, int##N& b) M_LANES(V, N, frexp(a[i], b[i])) \
    inline V modf(V a, V& b) M_LANES(V, N, modf(a[i], b[i]))
#define M_FLOATS(T, _) \
    inline T ldexp(T a, int b) { return __builtin_ldexp(a, b); } \
    inline T frexp(T a, int& b) { return __builtin_frexp(a, &b); } \
    inline T modf(T a, T& b) { return a - (b = trunc(a)); } \
    inline T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
    M_FOR_VECTORS(M_GEOMETRY, T, _)
M_FOR_FLOATS(M_FLOATS, _)

template <class T, int N, int R> matrix<T, R, N> transpose(matrix<T, N, R> m) {
    matrix<T, R, N> flipped;
    for (int i = 0; i < N * R; i++) flipped[i % R][i / R] = m[i / R][i % R];
    return flipped;
}

template <class T> T determinant(matrix<T, 2, 2> m) { return m[0][0] * m[1][1] - m[1][0] * m[0][1]; }
template <class T, int N> T determinant(matrix<T, N, N> m) {
    T sum = 0;
    for (int skipped = 0; skipped < N; skipped++) {
        matrix<T, N - 1, N - 1> minor;
        for (int i = 0; i < N - 1; i++) for (int j = 0; j < N - 1; j++) minor[i][j] = m[i + (i >= skipped)][j + 1];
        sum += (skipped % 2 ? -m[skipped][0] : m[skipped][0]) * determinant(minor);
    }
    return sum;
}

#define M_PACKING(name, Field, V, low, steps) \
    inline uint pack_float_to_##name(V a) { return as_type<uint>(Field(rint(clamp(a, V(low), V(1)) * steps))); } \
    inline V unpack_##name##_to_float(uint a) { return max(V(as_type<Field>(a)) / steps, V(low)); }
M_PACKING(snorm4x8, char4, float4, -1, 127) M_PACKING(unorm4x8, uchar4, float4, 0, 255)
M_PACKING(snorm2x16, short2, float2, -1, 32767) M_PACKING(unorm2x16, ushort2, float2, 0, 65535)

}
