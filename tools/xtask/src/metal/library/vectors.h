// Vectors and matrices, as class templates: clang's own vector types convert differently.
namespace metal {

template <class T, int N> struct vec;
template <class T, int N> struct packed_vec;

// How many components a part of a constructor gives. A vector must have the right scalar already.
template <class T, class Part> constexpr int components = __is_arithmetic(Part) ? 1 : 100;
template <class T, int N> constexpr int components<T, vec<T, N>> = N;

#define M_SWIZZLE(size, name, ...) \
    vec<T, size> get_##name() const { return vec<T, size>(__VA_ARGS__); } \
    __declspec(property(get = get_##name)) vec<T, size> name;
#define M_SWIZZLE4(each, a, b, c, d) M_SWIZZLE(4, a##b##c##d, a, b, c, d)
#define M_SWIZZLE3(each, a, b, c) M_SWIZZLE(3, a##b##c, a, b, c) each##_FOURTH(M_SWIZZLE4, each, a, b, c)
#define M_SWIZZLE2(each, a, b) M_SWIZZLE(2, a##b, a, b) each##_THIRD(M_SWIZZLE3, each, a, b)
#define M_SWIZZLE1(each, a) each##_SECOND(M_SWIZZLE2, each, a)
// A macro cannot expand inside itself, so each position has a copy.
#define M_XY_SECOND(next, ...) next(__VA_ARGS__, x) next(__VA_ARGS__, y)
#define M_XY_THIRD(next, ...) next(__VA_ARGS__, x) next(__VA_ARGS__, y)
#define M_XY_FOURTH(next, ...) next(__VA_ARGS__, x) next(__VA_ARGS__, y)
#define M_XYZ_SECOND(next, ...) M_XY_SECOND(next, __VA_ARGS__) next(__VA_ARGS__, z)
#define M_XYZ_THIRD(next, ...) M_XY_THIRD(next, __VA_ARGS__) next(__VA_ARGS__, z)
#define M_XYZ_FOURTH(next, ...) M_XY_FOURTH(next, __VA_ARGS__) next(__VA_ARGS__, z)
#define M_XYZW_SECOND(next, ...) M_XYZ_SECOND(next, __VA_ARGS__) next(__VA_ARGS__, w)
#define M_XYZW_THIRD(next, ...) M_XYZ_THIRD(next, __VA_ARGS__) next(__VA_ARGS__, w)
#define M_XYZW_FOURTH(next, ...) M_XYZ_FOURTH(next, __VA_ARGS__) next(__VA_ARGS__, w)

template <class T, int N> struct named;
template <class T> struct named<T, 2> {
    T x, y;
    M_SWIZZLE1(M_XY, x) M_SWIZZLE1(M_XY, y)
};
template <class T> struct named<T, 3> {
    T x, y, z;
    M_SWIZZLE1(M_XYZ, x) M_SWIZZLE1(M_XYZ, y) M_SWIZZLE1(M_XYZ, z)
};
template <class T> struct named<T, 4> {
    T x, y, z, w;
    M_SWIZZLE1(M_XYZW, x) M_SWIZZLE1(M_XYZW, y) M_SWIZZLE1(M_XYZW, z) M_SWIZZLE1(M_XYZW, w)
};

template <class T> concept integer = __is_integral(T);

#define M_EACH(Result, formula) { Result r; for (int i = 0; i < N; i++) r[i] = formula; return r; }
#define M_ARITHMETIC(op, ...) \
    friend vec operator op(vec a, vec b) __VA_ARGS__ M_EACH(vec, a[i] op b[i]) \
    friend vec& operator op##=(vec& a, vec b) __VA_ARGS__ { return a = a op b; }
#define M_SHIFT(op) \
    template <integer U> friend vec operator op(vec a, vec<U, N> b) requires integer<T> M_EACH(vec, a[i] op b[i]) \
    template <integer U> friend vec operator op(vec a, U b) requires integer<T> M_EACH(vec, a[i] op b) \
    template <class U> friend vec& operator op##=(vec& a, U b) { return a = a op b; }
#define M_TEST(op) friend truths operator op(vec a, vec b) M_EACH(truths, a[i] op b[i])

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec : named<T, N> {
    using truths = vec<bool, N>;

    vec() = default;
    template <class U> requires(__is_arithmetic(U)) vec(U all) { for (int i = 0; i < N; i++) (*this)[i] = T(all); }
    template <class U> explicit vec(vec<U, N> other) { for (int i = 0; i < N; i++) (*this)[i] = T(other[i]); }
    template <class... Parts> requires(sizeof...(Parts) > 1 && (components<T, Parts> + ...) == N) vec(Parts... parts) {
        int at = 0;
        (put(at, parts), ...);
    }

    T& operator[](ulong index) { return (&this->x)[index]; }
    const T& operator[](ulong index) const { return (&this->x)[index]; }

    M_ARITHMETIC(+) M_ARITHMETIC(-) M_ARITHMETIC(/)
    M_ARITHMETIC(%, requires integer<T>) M_ARITHMETIC(&, requires integer<T>)
    M_ARITHMETIC(|, requires integer<T>) M_ARITHMETIC(^, requires integer<T>)
    M_SHIFT(<<) M_SHIFT(>>)
    M_TEST(==) M_TEST(!=) M_TEST(<) M_TEST(<=) M_TEST(>) M_TEST(>=) M_TEST(&&) M_TEST(||)
    // A vector's components are not promoted to `int`, where the product of two `ushort` could overflow.
    friend vec operator*(vec a, vec b) {
        if constexpr (__is_same(T, ushort)) M_EACH(vec, uint(a[i]) * b[i]) else M_EACH(vec, a[i] * b[i])
    }
    friend vec& operator*=(vec& a, vec b) { return a = a * b; }
    friend vec operator-(vec a) M_EACH(vec, -a[i])
    friend vec operator~(vec a) requires integer<T> M_EACH(vec, ~a[i])
    friend truths operator!(vec a) M_EACH(truths, !a[i])

private:
    template <class U> void put(int& at, U scalar) { (*this)[at++] = T(scalar); }
    template <int M> void put(int& at, vec<T, M> part) { for (int i = 0; i < M; i++) (*this)[at++] = part[i]; }
};

template <class T, int N> struct packed_vec : named<T, N> {
    packed_vec() = default;
    packed_vec(vec<T, N> loose) { for (int i = 0; i < N; i++) (*this)[i] = loose[i]; }
    operator vec<T, N>() const { vec<T, N> r; for (int i = 0; i < N; i++) r[i] = (*this)[i]; return r; }
    T& operator[](ulong index) { return (&this->x)[index]; }
    const T& operator[](ulong index) const { return (&this->x)[index]; }
};

// N columns of R rows.
template <class T, int N, int R> struct matrix {
    using column = vec<T, R>;
    using row = vec<T, N>;

    matrix() = default;
    template <class... Columns> requires(sizeof...(Columns) == N && (__is_same(Columns, column) && ...))
    matrix(Columns... all) : columns{all...} {}
    explicit matrix(T diagonal) : columns{} { for (int i = 0; i < N && i < R; i++) columns[i][i] = diagonal; }
    template <class U> explicit matrix(matrix<U, N, R> other) { for (int i = 0; i < N; i++) columns[i] = column(other[i]); }

    column& operator[](ulong index) { return columns[index]; }
    const column& operator[](ulong index) const { return columns[index]; }

    friend matrix operator+(matrix a, matrix b) M_EACH(matrix, a[i] + b[i])
    friend matrix operator-(matrix a, matrix b) M_EACH(matrix, a[i] - b[i])
    friend matrix operator*(matrix a, T b) M_EACH(matrix, a[i] * b)
    friend matrix operator*(T a, matrix b) { return b * a; }
    friend row operator*(column a, matrix b) M_EACH(row, dot(a, b[i]))
    friend column operator*(matrix a, row b) {
        column sum = a[0] * b[0];
        for (int i = 1; i < N; i++) sum += a[i] * b[i];
        return sum;
    }
    template <int K> friend matrix<T, K, R> operator*(matrix a, matrix<T, K, N> b) {
        matrix<T, K, R> product;
        for (int i = 0; i < K; i++) product[i] = a * b[i];
        return product;
    }

private:
    column columns[N];
};

template <class T, size_t N> struct array {
    T elements[N];
    T& operator[](size_t index) { return elements[index]; }
    const T& operator[](size_t index) const { return elements[index]; }
};

#define M_VECTORS(T) \
    using T##2 = vec<T, 2>; using T##3 = vec<T, 3>; using T##4 = vec<T, 4>; \
    using packed_##T##2 = packed_vec<T, 2>; using packed_##T##3 = packed_vec<T, 3>; using packed_##T##4 = packed_vec<T, 4>;
#define M_MATRICES(T, N) using T##N##x2 = matrix<T, N, 2>; using T##N##x3 = matrix<T, N, 3>; using T##N##x4 = matrix<T, N, 4>;

M_VECTORS(bool) M_VECTORS(char) M_VECTORS(uchar) M_VECTORS(short) M_VECTORS(ushort) M_VECTORS(int) M_VECTORS(uint)
M_VECTORS(long) M_VECTORS(ulong) M_VECTORS(half) M_VECTORS(float)
M_MATRICES(half, 2) M_MATRICES(half, 3) M_MATRICES(half, 4) M_MATRICES(float, 2) M_MATRICES(float, 3) M_MATRICES(float, 4)

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(half3) == 8 && alignof(half2) == 4);
static_assert(sizeof(packed_float3) == 12 && alignof(packed_float3) == 4 && sizeof(float3x3) == 48);

}
