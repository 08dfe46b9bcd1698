//! {"stage": "compute", "env": "vulkan1.2", "targets": ["spv", "glsl"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
layout(binding = 0) buffer State { int one, failed, ended; };
#define CHECK(condition) if (!(condition)) failed = __LINE__

layout(constant_id = 0) const int COUNT = 3;
const int DOUBLED = COUNT * 2 + 1;
const float TABLE[] = float[](0.5, 1.5, 2.5);

int which(int x) { return 1; }
int which(float x) { return 2; }
int which(double x) { return 3; }
int order;
int next() { return ++order; }
void swap(inout float a, inout float b) { float t = a; a = b; b = t; }
void halves(out int part) { part = 7; }
int scratch(int x) { x += 1; return x; }

struct Pair { int a; vec2 b; };
struct Nested { Pair pairs[2]; bool flag; };

void main() {
    float f = one;
    uint u = one;
    CHECK(which(one) == 1 && which(f) == 2 && which(1.0lf) == 3);
    CHECK(-one + u == 0u && -one > u && one / 2 * f == 0.0 && f / 2 == 0.5);
    CHECK(int(-1.9 * f) == -1 && uint(3.9 * f) == 3u && int(0xffffffffu * u) == -1 && float(0xffffffffu * u) > 0);
    CHECK(bool(0.5 * f) && !bool(one - 1) && int(f > 0) == 1 && vec2(bvec2(one, 0)) == vec2(1, 0));
    CHECK(-7 * one / 2 == -3 && 7 * one % 4 == 3 && -8 * one >> 1 == -4 && 0x80000000u * u >> 31 == 1u);
    CHECK(ivec2(one, 2) << 1u == ivec2(2, 4) && ~one == -2 && (true ^^ f > 0) == false);

    CHECK(int8_t(200 * one) == -56 && int(uint8_t(-one)) == 255 && uint(int16_t(-one)) == 0xffffffffu);
    CHECK(uint64_t(-one) == 0xfffffffffffffffful && int64_t(0xffffffffu * u) == 4294967295l);
    CHECK(uint8_t(200 * u) + uint8_t(100) == uint8_t(44) && int16_t(one) + 70000 == 70001);
    CHECK(float(float16_t(f) + 2048.0hf) == 2048.0 && double(f) + 1e-10lf > 1.0lf);
    CHECK(pack32(u8vec4(u, 2, 3, 4)) == 0x04030201u && unpack16(0x00020001u * u) == u16vec2(1, 2));
    CHECK(unpackDouble2x32(double(f)) == uvec2(0, 0x3ff00000));

    CHECK(vec4(vec2(f, 2), 3, 4).wzyx == vec4(4, 3, 2, 1) && vec2(vec4(f, 2, 3, 4)) == vec2(1, 2) && f.xx == vec2(1));
    mat2 m = mat2(f, 2, 3, 4);
    CHECK(mat3(m) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && mat2(mat3(2 * f)) == mat2(2, 0, 0, 2));
    CHECK(vec4(m) == vec4(1, 2, 3, 4) && mat2(vec3(f, 2, 3), 4) == m);
    CHECK(m * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * m == vec2(21, 43) && m * m == mat2(7, 10, 15, 22));
    CHECK(m + 1 == mat2(2, 3, 4, 5) && 12 / m == mat2(12, 6, 4, 3) && -m != m);
    vec2 row = vec2(1, 10);
    row *= m;
    m++;
    CHECK(row == vec2(21, 43) && m[one][0] == 4.0);

    vec4 v = vec4(0);
    v.wx = vec2(f, 2);
    v.zyx[one] += 5;
    swap(v.x, v[3 * one]);
    CHECK(v == vec4(1, 5, 0, 2));
    float widened;
    halves(widened);
    int kept = one;
    CHECK(widened == 7.0 && scratch(kept) == 2 && kept == 1);

    order = 0;
    CHECK(ivec3(next(), next(), next()) == ivec3(1, 2, 3));
    CHECK((f < 0 && next() > 0 || f > 0 || next() > 0) && (f > 0 ? 1 : next()) == 1 && order == 3);
    int cells[4] = {0, 0, 0, 0}, at = 0;
    cells[at++] += 5;
    cells[++at] = (next(), next());
    CHECK(cells == int[](5, 0, 5, 0) && at == 2);

    Nested nested = {{{one, {2, 3}}, Pair(4, vec2(5))}, true}, other = nested;
    CHECK(nested == other);
    other.pairs[one].b.y = 6;
    CHECK(nested != other && nested.pairs[0] == other.pairs[0]);
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, sized[DOUBLED];
    CHECK(grid[one][2] == 6 && grid.length() == 2 && grid[0].length() == 3 && sized.length() == 7 && TABLE[one] == 1.5);

    int sum = 0;
    for (int i = 0; i < 5; i++) {
        switch (i) {
        case 0: sum += 1;
        case 1: sum += 10; break;
        default: continue;
        case 4: sum += 100;
        }
        sum += 1000;
    }
    do { sum++; } while (sum < 0);
    CHECK(sum == 3122);
    ended = 1;
}
