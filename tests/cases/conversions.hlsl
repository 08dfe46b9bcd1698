//! {"stage": "compute", "entry": "main", "env": "vulkan1.2", "targets": ["spv", "hlsl", "glsl"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
[[vk::binding(0)]] RWStructuredBuffer<int> state;
#define ONE state[0]
#define CHECK(...) if (!all(__VA_ARGS__)) state[1] = __LINE__

int which(int x) { return 1; }
int which(float x) { return 2; }
int which(bool2 x) { return 3; }
int size(float2 x) { return 2; }
int size(float3 x) { return 3; }
int defaults(int a, int b = 2, float2 c = float2(3, 4));
int defaults(int a, int b, float2 c) { return a + b + c.y; }

static int order;
int next() { return ++order; }
int3 three(int a, int b, int c) { return int3(a, b, c); }
void halve(inout float x) { x /= 2; }
void split(float x, out int whole, out float rest) { whole = x; rest = x - whole; }

struct Pair { int a; float b; };
struct Nested { Pair pairs[2]; uint2 tail; };

int width(half value) { return 16; }
int width(float value) { return 32; }

[numthreads(1, 1, 1)] void main() {
    const int one = ONE;
    CHECK(which(1) == 1 && which(1.0) == 2 && which(1u) == 1 && which(one * 0.5) == 2 && which(one > 0 ? 1 : 2) == 1);
    CHECK(size(float2(1, 2)) == 2 && size(int3(1, 2, 3)) == 3);
    CHECK(defaults(one) == 7 && defaults(one, 10) == 15);

    CHECK(7 / 2 == 3 && 7 / 2.0 == 3.5 && -7 * one / 2 == -3 && -7 * one % 4 == -3 && fmod(-7.5 * one, 2) == -1.5);
    CHECK((uint)-one > 0 && -one < 0 && !(-one < 1u));
    CHECK((one << 33) == 2 && (-8 * one >> 1) == -4 && (0x80000000u * one >> 31) == 1);
    CHECK(0xffffffff == ~0u && (uint64_t)one << 40 == 0x10000000000);
    CHECK((one > 0) + (one > 0) == 2 && ~(one > 0) == -2 && (float)(one > 0) == 1);
    CHECK((int)(-2.75 * one) == -2 && (uint)(2.75 * one) == 2 && (bool)(0.25 * one));
    uint big = one > 0 ? 0xffffffff : 0;
    CHECK(big == 4294967295u && big / 2 == 0x7fffffff);

    double tenth = one > 0 ? 0.1 : one < 0 ? 0.2 : 0.3;
    CHECK(tenth == 0.1L && (int64_t)-one + 1u - 1u > 0);

    int whole = 7 * one;
    whole *= 0.5;
    halve(whole);
    CHECK(whole == 1);
    float2 parts;
    split(3.25 * one, parts.y, parts.x);
    CHECK(parts == float2(0.25, 3));

    CHECK(three(next(), next(), next()) == int3(1, 2, 3));
    int n = one;
    CHECK(three(n, n++, n) == int3(1, 1, 2));
    order = 0;
    CHECK(!(one < 0 && next() > 0) && (one > 0 || next() > 0) && (one > 0 ? 5 : next()) == 5 && order == 0);
    CHECK((one > 0 ? next() : 0.5) == 1 && (one < 0 ? next() : 0.5) == 0.5 && order == 1);

    Nested nested = { 1, 2.5, int3(3, 4, 5), 6 * one };
    CHECK(nested.pairs[1].b == 4);
    CHECK(nested.tail == uint2(5, 6));
    float flat[6] = (float[6])nested;
    CHECK(flat[1] == 2.5 && flat[5] == 6 && ((Nested)(2 * one)).pairs[1].b == 2);

    int2x3 m = { 1, 2, 3, 4, 5, 6 * one };
    CHECK(mul(m, int3(1, 10, 100)) == int2(321, 654));
    CHECK(mul(int2(1, 10), m) == int3(41, 52, 63));
    CHECK(transpose(m)[2] == int2(3, 6));
    CHECK(((int2x2)m)[1] == int2(4, 5));
    CHECK((m * 0.5)._m12 == 3);
    m._m00_m12 = m._23_11;
    m[one].xy += 10;
    CHECK(m[0][0] == 6);
    CHECK(m[1] == int3(14, 15, 1));
    float3x1 column = float3x1(1, 2, 3 * one);
    float1x2 row = float1x2(10, 100);
    CHECK(mul(column, row)[2] == float2(30, 300));
    CHECK(column[one][0] == 2);
    CHECK(row[0][one] == 100);
    CHECK(((float2x2)float4(1, 2, 3, 4 * one))[1] == float2(3, 4));
    CHECK(one.xxx == 1);
    CHECK(2.0.xx == 2);

    int total = 0;
    switch (one) {
    case 0: int declared;
    case 1: declared = 6;
    default: total += declared;
    case 7: { total += 1; break; case 8: total = 100; }
    }
    CHECK(total == 7);
    CHECK(firstbithigh(one << 4) == 4 && firstbithigh(-one) == ~0u && firstbitlow(12 * one) == 2 && countbits(-one) == 32);
    CHECK(f16tof32(f32tof16(1.5 * one)) == 1.5 && round(2.5 * one) == 2 && sign(-0.5 * one) == -1);
    CHECK(pack_clamp_s8(int4(-200, 200, -1, one)) == 0x01ff7f80);
    CHECK(unpack_s8s32((int8_t4_packed)(0x01ff7f80 * one)) == int4(-128, 127, -1, 1));
    CHECK(dst(float4(1, 2, 3, 4), 5 * one) == float4(1, 10, 3, 5));
    CHECK(width(1.0h) == 32 && width((half)one) == 16);
    state[2] = 1;
}
