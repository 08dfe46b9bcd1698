//! {"stage": "compute", "entry": "main", "env": "vulkan1.2", "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
[[vk::binding(0)]] RWStructuredBuffer<int> state;
#define ONE state[0]
#define CHECK(...) if (!all(__VA_ARGS__)) state[1] = __LINE__

namespace meta {
template <typename A, typename B> struct is_same { static const bool value = false; };
template <typename A> struct is_same<A, A> { static const bool value = true; };
template <bool Condition, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool Condition, typename T> using enable_if_t = typename enable_if<Condition, T>::type;

template <typename T> struct traits { using scalar = T; static const uint size = 1; };
template <typename T, int N> struct traits<vector<T, N> > { using scalar = T; static const uint size = N; };
template <typename T, int R, int C> struct traits<matrix<T, R, C> > { using scalar = T; static const uint size = R * C; };

template <uint N> struct factorial { static const uint value = N * factorial<N - 1>::value; };
template <> struct factorial<0> { static const uint value = 1; };

template <typename T, typename = void> struct has_tag { static const bool value = false; };
template <typename T> struct has_tag<T, typename T::tag> { static const bool value = true; };
}

struct Tagged { using tag = void; int n; };

template <typename T> meta::enable_if_t<meta::is_same<T, float>::value, int> kind(T x) { return 1; }
template <typename T> meta::enable_if_t<!meta::is_same<T, float>::value, int> kind(T x) { return 2; }

template <typename T> int rank(T x) { return 0; }
template <> int rank<bool>(bool x) { return -1; }

template <typename T, uint N> T sum(T values[N]) {
    T total = (T)0;
    [unroll] for (uint i = 0; i < N; ++i) total = total + values[i];
    return total;
}
template <typename T> void swap(inout T a, inout T b) { T old = a; a = b; b = old; }
template <typename To, typename From> To narrow(From from) { return To(from); }
template <typename F> int twice(F f, int x) { return f(f(x)); }

template <typename T, uint Capacity = 4> struct Stack {
    T items[Capacity];
    uint count;
    static Stack create() { Stack stack; stack.count = 0; return stack; }
    void push(T item) { items[count++] = item; }
    T pop();
    T operator[](uint index) { return items[index]; }
    template <typename U> U top_as() { return (U)items[count - 1]; }
};
template <typename T, uint Capacity> T Stack<T, Capacity>::pop() { return items[--count]; }

template <typename T> struct Complex {
    T re, im;
    Complex operator+(Complex other) { Complex r = { re + other.re, im + other.im }; return r; }
    Complex<T> operator*(Complex<T> other) { Complex<T> r = { re * other.re - im * other.im, re * other.im + im * other.re }; return r; }
    Complex operator*(T scale) { Complex r = { re * scale, im * scale }; return r; }
    bool operator==(Complex other) { return re == other.re && im == other.im; }
    bool operator<(Complex other) { return re < other.re; }
};

struct Adder { int amount; int operator()(int x) { return x + amount; } };

template <typename Base> struct Doubled : Base { int doubled() { return 2 * this.n; } };

enum Mode { Off, Low = 4, High };
template <uint M> uint level() { return M == Mode::High ? 100 : (uint)M; }

namespace geometry { struct Box { int side; }; int area(Box box) { return box.side * box.side; } }
template <typename T> int measure(T shape) { return area(shape); }

[numthreads(1, 1, 1)] void main() {
    CHECK(meta::is_same<float3, vector<float, 3> >::value && !meta::is_same<int, uint>::value);
    CHECK(meta::traits<float3x2>::size == 6 && meta::traits<int4>::size == 4 && meta::traits<bool>::size == 1);
    meta::traits<uint2>::scalar wraps = -ONE;
    CHECK(wraps > 0);
    int sized[meta::factorial<3>::value];
    CHECK(sizeof(sized) == 24);
    CHECK(meta::has_tag<Tagged>::value && !meta::has_tag<Adder>::value);
    CHECK(kind(1.0f) == 1 && kind(ONE) == 2);
    CHECK(rank(ONE) == 0 && rank(true) == -1);

    float2 points[3] = { 1, 2, 3, 4, 5, 6 * ONE };
    CHECK(sum(points) == float2(9, 12));
    swap(points[0], points[2]);
    CHECK(points[0].y == 6 && points[2].x == 1);
    CHECK(narrow<int>(2.75f * ONE) == 2);
    Adder adder = { 5 * ONE };
    CHECK(twice(adder, 1) == 11);

    Stack<float> stack = Stack<float>::create();
    stack.push(1.5);
    stack.push(2.5 * ONE);
    CHECK(stack.top_as<int>() == 2 && stack[0] == 1.5);
    CHECK(stack.pop() == 2.5 && stack.count == 1);

    Complex<int> i = { 0, ONE }, minus_one = { -1, 0 };
    CHECK(i * i == minus_one && (i * 3 + i).im == 4 && minus_one < i);
    Complex<int> pair[2] = { i, minus_one };
    CHECK(sum(pair).re == -1);

    Doubled<Tagged> derived;
    derived.n = 21 * ONE;
    CHECK(derived.doubled() == 42);
    CHECK(level<Mode::High>() == 100 && level<Mode::Low>() == 4);
    geometry::Box box = { 3 * ONE };
    CHECK(measure(box) == 9);
    state[2] = 1;
}
