//! {"stage": "compute", "env": "vulkan1.2", "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"},
//!   {"binding": 1, "kind": "uniform", "data": "f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63"},
//!   {"binding": 2, "kind": "storage", "data": "f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63"},
//!   {"binding": 3, "kind": "storage", "data": "f32:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}
#version 460
#extension GL_EXT_scalar_block_layout : require

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
layout(binding = 0) buffer State { int one, failed, ended; };
#define CHECK(condition) if (!(condition)) failed = __LINE__

// Each word of these buffers holds its own index.
struct Inner { vec2 a; float b; };
#define MEMBERS float first; vec3 triple; float after; float list[2]; mat2 square; Inner inner; float last; \
    layout(row_major) mat2x3 rows;
layout(binding = 1, std140) uniform Wide { MEMBERS bool truth; } wide;
layout(binding = 2, std430) buffer Usual { MEMBERS layout(offset = 160) float placed; layout(align = 32) vec2 rest[]; } usual;
layout(binding = 3, scalar) buffer Tight { MEMBERS vec3 rest[]; } tight;

void main() {
    CHECK(wide.triple == vec3(4, 5, 6) && wide.after == 7 && wide.list[one] == 12 && wide.square == mat2(16, 17, 20, 21));
    CHECK(wide.inner == Inner(vec2(24, 25), 26) && wide.last == 28 && wide.rows == mat2x3(32, 36, 40, 33, 37, 41));
    CHECK(wide.rows[one] == vec3(33, 37, 41) && wide.truth);

    CHECK(usual.after == 7 && usual.list == float[](8, 9) && usual.square == mat2(10, 11, 12, 13));
    CHECK(usual.inner.b == 16 && usual.last == 18 && usual.rows == mat2x3(20, 22, 24, 21, 23, 25));
    CHECK(usual.placed == 40 && usual.rest[one] == vec2(50, 51) && usual.rest.length() == 8);

    CHECK(tight.triple == vec3(1, 2, 3) && tight.list[one] == 6 && tight.square == mat2(7, 8, 9, 10));
    CHECK(tight.last == 14 && tight.rows[one][2] == 20 && tight.rest[one] == vec3(24, 25, 26));

    usual.list = wide.list;
    usual.inner = wide.inner;
    usual.rows[one] = tight.triple;
    CHECK(usual.list[1] == 12 && usual.inner.b == 26 && usual.last == 18 && usual.rows == mat2x3(20, 22, 24, 1, 2, 3));
    ended = 1;
}
