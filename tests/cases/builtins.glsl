//! {"stage": "compute", "env": "vulkan1.2", "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}
#version 460

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
layout(binding = 0) buffer State { int one, failed, ended; };
#define CHECK(condition) if (!(condition)) failed = __LINE__
#define NEAR(a, b) CHECK(distance(a, b) < 1e-3)

void main() {
    float f = one;
    uint u = one;
    vec3 v = vec3(1, 2, 3) * f;
    NEAR(radians(180.0 * f), 3.14159); NEAR(degrees(f), 57.29578);
    NEAR(atan(f, -f), 2.35619); NEAR(atan(f), 0.785398); NEAR(acosh(2.0 * f), 1.316958); NEAR(tanh(f), 0.761594);
    NEAR(pow(2.0 * f, 3.0), 8.0); NEAR(exp2(3.0 * f), 8.0); NEAR(log(f), 0.0); NEAR(inversesqrt(4.0 * f), 0.5);
    CHECK(mod(-f, 3.0) == 2.0 && mod(f, -3.0) == -2.0 && mod(v, 2.0) == vec3(1, 0, 1));
    CHECK(fract(-0.25 * f) == 0.75 && trunc(-1.5 * f) == -1.0 && roundEven(2.5 * f) == 2.0 && ceil(-1.5 * f) == -1.0);
    CHECK(sign(ivec2(0, 9) * one) == ivec2(0, 1) && sign(-4 * one) < 0 && abs(-one) == 1 && sign(-f) == -1.0);
    CHECK(min(v, 2.0) == vec3(1, 2, 2) && max(uvec2(u, -1), 5u) == uvec2(5, 0xffffffffu));
    CHECK(clamp(ivec2(-9, 9) * one, -2, 3) == ivec2(-2, 3) && clamp(v, 1.5, 2.5) == vec3(1.5, 2, 2.5));
    CHECK(mix(v, vec3(5), 0.5) == vec3(3, 3.5, 4) && mix(v, -v, bvec3(true, false, true)) == vec3(-1, 2, -3));
    CHECK(mix(one, 7, f > 0) == 7 && step(2.0, v) == vec3(0, 1, 1));
    NEAR(smoothstep(0.0, 4.0, v), vec3(0.15625, 0.5, 0.84375));
    CHECK(fma(f, 2.0, 3.0) == 5.0 && ldexp(v, ivec3(1, 2, -1)) == vec3(2, 8, 1.5));

    float whole;
    CHECK(modf(-2.5 * f, whole) == -0.5 && whole == -2.0);
    ivec2 exponents;
    CHECK(frexp(vec2(8, 0.75) * f, exponents.yx) == vec2(0.5, 0.75) && exponents == ivec2(0, 4));
    CHECK(floatBitsToUint(f) == 0x3f800000u && intBitsToFloat(one << 30) == 2.0);
    CHECK(isinf(uintBitsToFloat(0x7f800000u * u)) && isnan(uintBitsToFloat(0x7fc00000u * u)) && !isnan(f));

    CHECK(packUnorm4x8(vec4(f, 0, 2, -1)) == 0x00ff00ffu && packSnorm2x16(vec2(f, -f)) == 0x80017fffu);
    CHECK(packHalf2x16(vec2(f, -2)) == 0xc0003c00u && unpackHalf2x16(0xc0003c00u * u) == vec2(1, -2));
    NEAR(unpackUnorm2x16(0xffff0000u * u), vec2(0, 1)); NEAR(unpackSnorm4x8(0x80817f00u * u), vec4(0, 1, -1, -1));

    CHECK(dot(v, v) == 14.0 && dot(f, 2.0) == 2.0 && cross(v, vec3(0, 1, 0)) == vec3(-3, 0, 1));
    NEAR(length(vec2(3, 4) * f), 5.0); NEAR(normalize(vec2(3, 4) * f), vec2(0.6, 0.8)); NEAR(normalize(-f), -1.0);
    CHECK(faceforward(v, v, v) == -v && reflect(vec2(f, -1), vec2(0, 1)) == vec2(1, 1));
    NEAR(refract(vec2(0.6, -0.8) * f, vec2(0, 1), 0.5), vec2(0.3, -0.953939));

    mat2 m = mat2(1, 2, 3, 4) * f;
    CHECK(matrixCompMult(m, m) == mat2(1, 4, 9, 16) && transpose(m) == mat2(1, 3, 2, 4));
    CHECK(outerProduct(v, vec2(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30));
    NEAR(determinant(m), -2.0); NEAR(inverse(m)[0], vec2(-2, 1)); NEAR(inverse(m)[1], vec2(1.5, -0.5));

    CHECK(lessThan(v, vec3(2)) == bvec3(true, false, false) && any(equal(v, vec3(3))) && !all(notEqual(v, vec3(3))));
    CHECK(not(greaterThanEqual(uvec2(u, -1), uvec2(2))) == bvec2(true, false));

    CHECK(bitfieldExtract(0xf0 * one, 4, 4) == -1 && bitfieldExtract(0xf0u * u, 4, 4) == 15u);
    CHECK(bitfieldInsert(-one, 0, 4, 8) == 0xfffff00f && bitfieldReverse(u) == 0x80000000u && bitCount(-one) == 32);
    CHECK(findLSB(ivec2(0, 8) * one) == ivec2(-1, 3) && findMSB(ivec3(-1, -2, 5) * one) == ivec3(-1, 0, 2));
    CHECK(findMSB(0x80000000u * u) == 31);
    uint carry, high, low;
    CHECK(uaddCarry(0xffffffffu, 2u * u, carry) == 1u && carry == 1u);
    CHECK(usubBorrow(u, 2u, carry) == 0xffffffffu && carry == 1u);
    umulExtended(0x80000001u, 6u * u, high, low);
    CHECK(high == 3u && low == 6u);
    int upper, lower;
    imulExtended(-one, 5, upper, lower);
    CHECK(upper == -1 && lower == -5);

    CHECK(atomicAdd(ended, 5) == 0 && atomicMin(ended, -3) == 5 && atomicCompSwap(ended, 0, 9) == -3);
    CHECK(atomicCompSwap(ended, -3, 9) == -3 && atomicExchange(ended, 1) == 9);
}
