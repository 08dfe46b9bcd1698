// Intrinsics that are plain arithmetic, and the flags of `Barrier`.

float4 lit(float n_dot_l, float n_dot_h, float m) {
    return float4(1, max(n_dot_l, 0), n_dot_l < 0 || n_dot_h < 0 ? 0 : pow(n_dot_h, m), 1);
}

template <typename T> vector<T, 4> dst(vector<T, 4> a, vector<T, 4> b) { return vector<T, 4>(1, a.y * b.y, a.z, b.w); }
float4 dst(float4 a, float4 b) { return dst<float>(a, b); }

int4 D3DCOLORtoUBYTE4(float4 color) { return color.zyxw * 255.001953f; }

float dot2add(half2 a, half2 b, float sum) { return dot((float2)a, (float2)b) + sum; }

uint2 AddUint64(uint2 a, uint2 b) { return a + b + uint2(0, a.x + b.x < a.x); }
uint4 AddUint64(uint4 a, uint4 b) { return uint4(AddUint64(a.xy, b.xy), AddUint64(a.zw, b.zw)); }

uint4 unpack_u8u32(uint bytes) { return (bytes >> uint4(0, 8, 16, 24)) & 0xff; }
int4 unpack_s8s32(uint bytes) { return (int4)(bytes << uint4(24, 16, 8, 0)) >> 24; }
uint16_t4 unpack_u8u16(uint bytes) { return (uint16_t4)unpack_u8u32(bytes); }
int16_t4 unpack_s8s16(uint bytes) { return (int16_t4)unpack_s8s32(bytes); }

uint pack_u8(uint4 values) {
    uint4 bytes = (values & 0xff) << uint4(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}
uint pack_s8(int4 values) { return pack_u8((uint4)values); }
uint pack_clamp_u8(int4 values) { return pack_s8(clamp(values, 0, 255)); }
uint pack_clamp_s8(int4 values) { return pack_s8(clamp(values, -128, 127)); }

// Sums the differences between the bytes of `reference` that are not zero and those of each window into `source`.
uint4 msad4(uint reference, uint2 source, uint4 sums) {
    int4 wanted = unpack_u8u32(reference);
    uint4 windows = uint4(source.x, source.x >> uint3(8, 16, 24) | source.y << uint3(24, 16, 8));
    [unroll] for (int i = 0; i < 4; i++) {
        sums[i] += dot(abs(wanted - (int4)unpack_u8u32(windows[i])), (int4)(wanted != 0));
    }
    return sums;
}

// The standard positions for each number of samples start at that number. They are in sixteenths of a pixel.
float2 __sample_position(uint count, uint index) {
    static const int2 positions[32] = {
        0, 0, 0, 0,
        4, 4, -4, -4,
        -2, -6, 6, -2, -6, 2, 2, 6,
        1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7,
        1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8,
    };
    return positions[index < count && count <= 16 ? count + index : 0] / 16.0f;
}

enum MEMORY_TYPE_FLAG { UAV_MEMORY = 1, GROUP_SHARED_MEMORY = 2, NODE_INPUT_MEMORY = 4, NODE_OUTPUT_MEMORY = 8, ALL_MEMORY = 15 };
enum BARRIER_SEMANTIC_FLAG { GROUP_SYNC = 1, GROUP_SCOPE = 2, DEVICE_SCOPE = 4 };
