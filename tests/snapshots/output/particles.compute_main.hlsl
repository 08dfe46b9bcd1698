uint bytes_in(RWByteAddressBuffer buffer) {
    uint bytes;
    buffer.GetDimensions(bytes);
    return bytes;
}

struct Particle {
    float3 position;
    float life;
    float3 velocity;
};

Particle make(float3 _0, float _1, float3 _2) {
    Particle _0_whole = {_0, _1, _2};
    return _0_whole;
}

uint bytes_in_1(ByteAddressBuffer buffer) {
    uint bytes;
    buffer.GetDimensions(bytes);
    return bytes;
}

uint4 dimensions(RWTexture2D<float> image, uint level) {
    uint4 size = uint4(1u, 1u, 1u, 1u);
    image.GetDimensions(size.x, size.y);
    return size;
}

cbuffer time_step_buffer : register(b0, space0) { float time_step; };
ByteAddressBuffer forces : register(t1, space0);
globallycoherent RWByteAddressBuffer pool : register(u2, space0);
globallycoherent RWTexture2D<float> density : register(u3, space0);
groupshared uint survivors;
static uint seed = 1u;

void jitter(inout float3 velocity) {
    seed = seed * 1664525u + 1013904223u;
    velocity.y += float(seed >> 24u) / 256.0f;
}

bool advance(uint index, float3 force) {
    uint _0 = min(index, (bytes_in(pool) - 16u) / 32u - 1u) * 32u;
    float3 velocity = asfloat(pool.Load3(_0 + 32u)) + force * time_step;
    jitter(velocity);
    Particle _1 = make(asfloat(pool.Load3(_0 + 16u)) + velocity * time_step, asfloat(pool.Load(_0 + 28u)) - time_step, velocity);
    pool.Store3(_0 + 16u, asuint(_1.position));
    pool.Store(_0 + 28u, asuint(_1.life));
    pool.Store3(_0 + 32u, asuint(_1.velocity));
    return asfloat(pool.Load(_0 + 28u)) > 0.0f;
}

[numthreads(64, 1, 1)]
void compute_main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane < 1u) {
        uint _0;
        InterlockedExchange(survivors, 0u, _0);
    }
    GroupMemoryBarrierWithGroupSync();
    bool _1;
    if (id.x < (bytes_in(pool) - 16u) / 32u) {
        _1 = advance(id.x, asfloat(forces.Load3(min(id.x, bytes_in_1(forces) / 16u - 1u) * 16u)));
    } else {
        _1 = false;
    }
    if (_1) {
        uint _2;
        InterlockedAdd(survivors, 1u, _2);
        int2 cell = int2(clamp(asfloat(pool.Load3(min(id.x, (bytes_in(pool) - 16u) / 32u - 1u) * 32u + 16u)).xy, float2(-2147483600.0f, -2147483600.0f), float2(2147483500.0f, 2147483500.0f)));
        density[min(uint2(cell), dimensions(density, 0u).xy - 1u)] = (float4(density[min(uint2(cell), dimensions(density, 0u).xy - 1u)], 0, 0, 1) + 1.0f).x;
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0u) {
        uint _3;
        InterlockedOr(survivors, uint(0), _3);
        uint _4;
        pool.InterlockedAdd(0u, _3, _4);
    }
}
